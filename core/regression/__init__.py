"""The one encoder, basis, least squares and flexible learner. They need numpy alone."""
