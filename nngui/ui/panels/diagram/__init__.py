"""The drawing of a network, which the Playground and Backprop tabs share."""
