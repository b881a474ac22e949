"""Fresh scoring: the prompt, the providers and the runner."""
