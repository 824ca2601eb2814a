"""From a page to the text and pictures that a model gets."""
