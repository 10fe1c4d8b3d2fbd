"""The worker that fine-tunes networks for cartal."""
