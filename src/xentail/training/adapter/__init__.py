"""Training of the multilingual model's LoRA adapter and token classification head."""
