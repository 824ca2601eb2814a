"""What words and addresses say that a control does. The guard, previews and the embedded reasoner share it."""
