"""Where models run. A thread holds Python's lock while it works, so only short texts get one.

Long texts and documents go to worker processes, with a queue each, and typing never waits for them.
"""

import os
from collections.abc import Callable, Sequence
from typing import TypeVar

import anyio
import anyio.to_process
import anyio.to_thread
from fastapi import Request
from pydantic_core import to_json

from zabar.engine.model import Model
from zabar.server.problems import Refusal

_Result = TypeVar("_Result")

_LONGEST_SHORT_WORK = 6_000
# One more call to a model costs about as much as this many more characters.
_COST_OF_A_TEXT = 70


def is_short(texts: Sequence[str]) -> bool:
    return sum(map(len, texts)) + _COST_OF_A_TEXT * len(texts) <= _LONGEST_SHORT_WORK


def results_as_json(model: Model, texts: Sequence[str], with_words: bool) -> bytes:
    """A JSON object for each text, with commas between. Writing them takes as long as the model does."""
    if with_words:
        return b",".join([to_json(model.analyze(text).to_dict()) for text in texts])
    return b",".join([to_json({"text": text, "words": []}) for text in model.stream(texts)])


class Workers:
    def __init__(self) -> None:
        processes = max(1, min(4, (os.cpu_count() or 1) // 2))
        # More threads would only take turns at the lock, and keep it from the event loop.
        self._threads = anyio.CapacityLimiter(2)
        self.long_texts = anyio.CapacityLimiter(processes)
        self.documents = anyio.CapacityLimiter(processes)
        # Further uploads are not read yet, so that memory is bounded however many come at once.
        self.uploads = anyio.Semaphore(processes + 2)

    async def in_thread(self, job: Callable[[], _Result]) -> _Result:
        return await anyio.to_thread.run_sync(job, limiter=self._threads)

    async def in_process(
        self, job: Callable[[], _Result], queue: anyio.CapacityLimiter, request: Request
    ) -> _Result:
        """The job is given up if the client leaves. The request's body must have been read."""
        outcome: list[_Result] = []
        failure: Exception = Refusal(499, "the client left")

        async def watch_client() -> None:
            await request.receive()
            tasks.cancel_scope.cancel()

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(watch_client)
            try:
                outcome.append(await anyio.to_process.run_sync(job, cancellable=True, limiter=queue))
            except anyio.BrokenWorkerProcess:
                failure = Refusal(
                    503, "the worker was stopped, perhaps for lack of memory: send less at once"
                )
            except Exception as error:  # raised below, where the task group will not wrap it
                failure = error
            tasks.cancel_scope.cancel()
        if not outcome:
            raise failure
        return outcome[0]
