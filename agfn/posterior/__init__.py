"""What the drawn graphs say: the belief, the next question and the effect."""
