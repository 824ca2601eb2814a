"""What the agent knows: rules, experience, beliefs and knowledge."""
