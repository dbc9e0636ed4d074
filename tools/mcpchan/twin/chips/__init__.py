"""Models of a robot's parts. Each takes bytes or pulses, and knows no pin numbers but those it is given."""
