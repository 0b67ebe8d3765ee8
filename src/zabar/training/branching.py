"""Lets the exported context network skip its close reading, which tracing alone cannot express."""

import onnx
from onnx import TensorProto, helper


def skip_when_none_is_unsure(network: bytes) -> bytes:
    """Put all between the one `NonZero` and the last node under an `If`. That part must end in a scatter.

    This saves about a third of the time on a sentence, and ONNX Runtime would abort on a GRU with no rows.
    """
    model = onnx.load_from_string(network)
    *nodes, last = model.graph.node
    (unsure,) = (node.output[0] for node in nodes if node.op_type == "NonZero")
    dependent, always, reading = {unsure}, [], []
    for node in nodes:
        if dependent.isdisjoint(node.input):
            always.append(node)
        else:
            reading.append(node)
            dependent.update(node.output)

    def branch(name: str, steps: list[onnx.NodeProto]) -> onnx.GraphProto:
        result = helper.make_tensor_value_info(steps[-1].output[0], TensorProto.FLOAT, None)
        return helper.make_graph(steps, name, [], [result])

    unchanged = helper.make_node("Identity", [reading[-1].input[0]], ["glanced"])
    branches = branch("reading", reading), branch("glance", [unchanged])
    always += [
        helper.make_node("Size", [unsure], ["count"]),
        helper.make_node("Cast", ["count"], ["any"], to=TensorProto.BOOL),
        helper.make_node("If", ["any"], ["scores"], then_branch=branches[0], else_branch=branches[1]),
    ]
    last.input[0] = "scores"
    graph = model.graph
    graph.CopyFrom(
        helper.make_graph([*always, last], graph.name, graph.input, graph.output, graph.initializer)
    )
    return bytes(model.SerializeToString())
