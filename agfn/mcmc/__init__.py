"""Markov chains over ancestral graphs."""
