"""BabyAI-Text: one MiniGrid room, described in words."""
