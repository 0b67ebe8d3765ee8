"""From a recipe and its data to a model folder. Only `recipe`, `card` and `adapt` work without torch."""
