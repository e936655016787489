"""From stored replies to scores, and checking and tracing them."""
