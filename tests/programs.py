"""A small program in none of the named forms, with a mistake to plant in it."""

import json

SCRIPT = '''\
"""Two layers that learn XOR."""
import numpy as np


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


rng = np.random.default_rng(0)
X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], float)
Y = np.array([[0], [1], [1], [0]], float)
W1, b1 = rng.normal(size=(2, 5)), rng.normal(size=5)
W2, b2 = rng.normal(size=(5, 1)), rng.normal(size=1)

for epoch in range(200):
    Z1 = X @ W1 + b1
    A1 = np.tanh(Z1)
    Z2 = A1 @ W2 + b2
    A2 = sigmoid(Z2)
    loss = -np.mean(Y * np.log(A2) + (1 - Y) * np.log(1 - A2))

    # The backward pass.
    dZ2 = (A2 - Y) / len(X)
    dW2 = A1.T @ dZ2
    db2 = dZ2.sum(axis=0)
    dA1 = dZ2 @ W2.T
    dZ1 = dA1 * (1 - A1**2)
    dW1 = X.T @ dZ1
    db1 = dZ1.sum(axis=0)

    W1 -= 0.5 * dW1
    b1 -= 0.5 * db1
    W2 -= 0.5 * dW2
    b2 -= 0.5 * db2
    print("epoch", epoch, "loss", loss)
'''
NO_SLOPE = SCRIPT.replace("dA1 * (1 - A1**2)", "dA1 * 1.0")
FAULTY_LINE = 27
WEIGHTS = 21
CRASHES = SCRIPT.replace("X @ W1", "X @ W0")
CRASHING_LINE = 16

# The same, with its slope in a neighbour called slopes.py.
WITH_NEIGHBOUR = SCRIPT.replace("as np\n\n", "as np\nfrom slopes import back\n").replace(
    "dA1 * (1 - A1**2)", "back(dA1, A1)"
)
NEIGHBOUR = "def back(dA, A):\n    return dA * (1 - A**2)\n"


def notebook(script):
    """Some prose, a cell that prepares, and a cell that trains."""
    before, loop, after = script.partition("for epoch")
    cells = [("markdown", "# XOR"), ("code", before.strip()), ("code", loop + after)]
    return json.dumps({"cells": [{"cell_type": kind, "source": [text]} for kind, text in cells]})
