"""Small programs with a right backward pass, in the many ways that people write one."""

DATA = """import numpy as np
rng = np.random.default_rng(1)
X = rng.normal(size=(12, 3))
labels = np.arange(12) % 2
Y = np.eye(2)[labels]
"""

FLAT = (
    DATA
    + """W1, b1 = rng.normal(size=(3, 4)) * 0.01, np.zeros(4)
W2, b2 = rng.normal(size=(4, 2)) * 0.01, np.zeros(2)
m, rate = len(X), 0.1
def sigmoid(z):
    return 1 / (1 + np.exp(-z))
def sigmoid_slope(a):
    return a * (1 - a)
for epoch in range(5000):
    Z1 = X @ W1 + b1
    A1 = sigmoid(Z1)
    Z2 = A1 @ W2 + b2
    A2 = sigmoid(Z2)
    loss = np.mean((A2 - Y) ** 2)
    dA2 = A2 - Y
    dZ2 = dA2 * sigmoid_slope(A2)
    dW2 = A1.T @ dZ2 / m
    db2 = dZ2.sum(axis=0) / m
    dA1 = dZ2 @ W2.T
    dZ1 = dA1 * sigmoid_slope(A1)
    dW1 = X.T @ dZ1 / m
    db1 = dZ1.sum(axis=0) / m
    W2 -= rate * dW2
    b2 -= rate * db2
    W1 -= rate * dW1
    b1 -= rate * db1
"""
)

LAYERS = (
    DATA
    + """class Dense:
    def __init__(self, inputs, units):
        self.W, self.b = rng.normal(size=(inputs, units)).astype("float32"), np.zeros((1, units))
        self.memory = {"W": [0, 0], "b": [0, 0]}
    def forward(self, x):
        self.x = x
        return x.dot(self.W) + self.b
    def backward(self, delta):
        self.slopes = {"W": self.x.T.dot(delta), "b": np.sum(delta, axis=0, keepdims=True)}
        return delta.dot(self.W.T)
class Relu:
    def forward(self, z):
        self.z = z
        self.mask = (rng.random(z.shape) > 0.2) / 0.8
        return np.maximum(0, z) * self.mask
    def backward(self, delta):
        delta = delta * self.mask
        delta[self.z <= 0] = 0
        return delta
def step(w, g, memory, t):
    return w - 0.1 * g
layers, t = [Dense(3, 5), Relu(), Dense(5, 2)], 0
for epoch in range(500):
    order = rng.permutation(12)
    for start in range(0, 12, 4):
        a, y, t = X[order[start : start + 4]], labels[order[start : start + 4]], t + 1
        for layer in layers:
            a = layer.forward(a)
        p = np.exp(a - a.max(axis=1, keepdims=True))
        p /= p.sum(axis=1, keepdims=True)
        loss = -np.log(p[range(4), y] + 1e-9).mean()
        delta = p.copy()
        delta[range(4), y] -= 1
        for layer in reversed(layers):
            delta = layer.backward(delta)
        for layer in layers[::2]:
            layer.W = step(layer.W, layer.slopes["W"], layer.memory["W"], t)
            layer.b = step(layer.b, layer.slopes["b"], layer.memory["b"], t)
"""
)
PLAIN_STEP = "    return w - 0.1 * g\n"
OPTIMISERS = {
    "momentum": "    memory[0] = 0.9 * memory[0] - 0.1 * g\n    return w + memory[0]\n",
    "nesterov": """    before, memory[0] = memory[0], 0.9 * memory[0] - 0.1 * g
    return w - 0.9 * before + 1.9 * memory[0]
""",
    "adam": """    memory[0] = 0.9 * memory[0] + 0.1 * g
    memory[1] += 0.001 * (g**2 - memory[1])
    return w - 0.01 * memory[0] / (1 - 0.9**t) / (np.sqrt(memory[1] / (1 - 0.999**t)) + 1e-8)
""",
    "rmsprop": """    memory[1] = 0.9 * memory[1] + 0.1 * g * g
    return w - 0.01 * g / np.sqrt(memory[1] + 1e-8)
""",
    "clipping": "    return w - 0.1 * np.clip(g, -0.05, 0.05)\n",
    "clipping by norm": """    size = np.linalg.norm(g)
    if size > 0.5:
        g = g * 0.5 / size
    return w - 0.1 * g
""",
    "weight decay": "    return w - 0.1 * (g + 0.01 * w)\n",
    "adam with a penalty": """    g = g + 1e-4 * w
    memory[0], memory[1] = 0.9 * memory[0] + 0.1 * g, 0.99 * memory[1] + 0.01 * g**2
    return w - 0.01 * memory[0] / (memory[1] ** 0.5 + 1e-8)
""",
    "decoupled decay": "    return (1 - 0.1 * 0.01) * w - 0.1 * g\n",
}

LISTS = """import math, random
def relu(z):
    return z if z > 0 else 0
net = [[[random.uniform(0.1, 1) for _ in range(n + 1)] for _ in range(k)] for n, k in ((2, 3), (3, 2))]
rows = [([0, 0], [0, 1]), ([0, 1], [1, 0]), ([2, 0], [1, 0]), ([1, 1], [0, 1])]
for epoch in range(1000):
    for x, y in rows:
        z = [unit[-1] + sum(w * v for w, v in zip(unit, x)) for unit in net[0]]
        h = [relu(each) for each in z]
        out = []
        for unit in net[1]:
            total = unit[-1]
            for j in range(3):
                total += unit[j] * h[j]
            out.append(math.tanh(total))
        deltas = [(t - o) * (1 - o * o) for t, o in zip(y, out)]
        hidden = []
        for j in range(3):
            error = 0.0
            for k in range(2):
                error += net[1][k][j] * deltas[k]
            hidden.append(error * (1 if z[j] > 0 else 0))
        for layer, ds, inputs in ((net[1], deltas, h), (net[0], hidden, x)):
            for unit, d in zip(layer, ds):
                for j in range(len(inputs)):
                    unit[j] += 0.05 * d * inputs[j]
                unit[-1] += 0.05 * d
"""

AUTOGRAD = """import math, random
made = []
class Number:
    def __init__(self, data, *sources):
        self.data, self.grad, self.sources = data, 0.0, sources
        made.append(self)
    def __add__(self, other):
        return Number(self.data + other.data, (self, 1), (other, 1))
    def __mul__(self, other):
        return Number(self.data * other.data, (self, other.data), (other, self.data))
    def tanh(self):
        t = math.tanh(self.data)
        return Number(t, (self, 1 - t**2))
    def squared_error(self, target):
        return Number((self.data - target) ** 2, (self, 2 * (self.data - target)))
w = [Number(random.uniform(-1, 1)) for _ in range(6)]
for step in range(1000):
    made.clear()
    loss = Number(0.0)
    for x, y in ((0.5, 1.0), (-1.5, 0.2), (2.0, -0.4)):
        x = Number(x)
        out = (w[0] * x + w[1]).tanh() * w[4] + (w[2] * x + w[3]).tanh() * w[5]
        loss = loss + out.squared_error(y)
    for p in w:
        p.grad = 0.0
    loss.grad = 1.0
    for node in reversed(made):
        for source, slope in node.sources:
            source.grad += slope * node.grad
    for p in w:
        p.data -= 0.05 * p.grad
"""

COLUMNS = (
    DATA
    + """def forward(p, X):
    A1 = np.tanh(np.dot(p["W1"], X) + p["b1"])
    return A1, 1 / (1 + np.exp(-np.dot(p["W2"], A1) - p["b2"]))
def backward(p, X, Y, A1, A2):
    dZ2 = (A2 - Y) / 12
    dZ1 = np.multiply(p["W2"].T @ dZ2, 1 - np.power(A1, 2))
    g = {"W2": dZ2 @ A1.T + 0.02 / 12 * p["W2"], "b2": dZ2.sum(1, keepdims=True)}
    g["W1"] = np.einsum("um,im->ui", dZ1, X) + 0.02 / 12 * p["W1"]
    g["b1"] = dZ1.sum(1, keepdims=True)
    return g
p = {"W1": rng.normal(size=(4, 3)), "b1": np.zeros((4, 1)), "W2": rng.normal(size=(1, 4)), "b2": 0}
X, Y = X.T, labels[None]
for i in range(10000):
    A1, A2 = forward(p, X)
    if (i + 1) % 1000 == 0:
        cost = -np.mean(Y * np.log(A2) + (1 - Y) * np.log(1 - A2))
        print(cost + 0.02 / 24 * (np.sum(p["W1"] ** 2) + np.sum(np.square(p["W2"]))))
    g = backward(p, X, Y, A1, A2)
    p = {name: p[name] - 0.5 * g[name] for name in p}
"""
)

MATRICES = (
    DATA
    + """import math
g = np.vectorize(lambda z: 1 / (1 + math.exp(-z)))
X, Y = np.matrix(np.c_[np.ones(12), X]), np.matrix(Y)
T1, T2 = np.matrix(rng.normal(size=(4, 4))), np.matrix(rng.normal(size=(2, 5)))
while True:
    D1, D2 = np.zeros(T1.shape), np.zeros(T2.shape)
    for t in range(12):
        a2 = np.insert(g(X[t, :] * T1.T), 0, values=1, axis=1)
        d3 = g(a2 * T2.T) - Y[t, :]
        d2 = np.multiply(d3 * T2, np.multiply(a2, 1 - a2))[:, 1:]
        D1, D2 = D1 + d2.T * X[t, :], D2 + d3.T * a2
    T1, T2 = T1 - D1 / 12, T2 - D2 / 12
"""
)

FRAMES = (
    DATA
    + """import pandas as pd
table = pd.DataFrame(X, columns=list("abc")).assign(y=X[:, 0] * 2)
x, y = table[["a", "b", "c"]], table[["y"]]
V, W = rng.normal(size=(3, 4)), rng.normal(size=(4, 1))
for epoch in range(1000):
    h = np.tanh(np.dot(x, V))
    error = h @ W - y
    print(np.sqrt((error**2).mean()))
    dV = np.dot(x.T, np.dot(error, W.T) * (1 - h**2))
    W -= 0.01 * np.dot(h.T, error)
    V -= 0.01 * dV
"""
)

ONE_STEP = """import math
x1, x2, y = 0.05, 0.1, 0.99
w1, w2, w3, w4, w5, w6 = 0.15, 0.2, 0.2, 0.3, 0.4, 0.4
h1 = math.tanh(w1 * x1 + w2 * x2)
h2 = math.tanh(w3 * x1 + w4 * x2)
out = w5 * h1 + w6 * h2
print(0.5 * (y - out) ** 2)
d = out - y
d1 = d * w5 * (1 - h1**2)
d2 = d * w6 * (1 - h2**2)
new_w1 = w1 - 0.5 * d1 * x1
new_w2 = w2 - 0.5 * d1 * x2
new_w3 = w3 - 0.5 * d2 * x1
new_w4 = w4 - 0.5 * d2 * x2
new_w5 = w5 - 0.5 * d * h1
new_w6 = w6 - 0.5 * d * h2
"""

FORWARD_LAST = (
    DATA
    + """V, W = 2 * np.random.random((3, 4)) - 1, 2 * np.random.random((4, 2)) - 1
h = np.tanh(X @ V)
error = h @ W - Y
while np.mean(error**2) > 1e-9:
    dV = X.T @ (error @ W.T * (1 - h * h))
    W -= 0.01 * h.T @ error
    V -= 0.01 * dV
    h = np.tanh(X @ V)
    error = h @ W - Y
"""
)

BATCH_NORM = (
    DATA
    + """V, W, gain, shift = rng.normal(size=(3, 4)), rng.normal(size=(4, 2)), np.ones(4), np.zeros(4)
running = np.zeros(4)
for epoch in range(1000):
    z = X @ V
    spread = np.sqrt(z.var(axis=0) + 1e-5)
    n = (z - z.mean(axis=0)) / spread
    running = 0.9 * running + 0.1 * z.mean(axis=0)
    h = np.tanh(gain * n + shift)
    error = h @ W - Y
    loss = (error * error).sum()
    d = error @ W.T * (1 - h**2)
    dn = d * gain
    dz = (dn - dn.mean(axis=0) - n * (dn * n).mean(axis=0)) / spread
    for weights, slope in ((V, X.T @ dz), (W, h.T @ error), (gain, (d * n).sum(0)), (shift, d.sum(0))):
        weights -= 0.01 * slope
"""
)

MANY_EXAMPLES = (
    DATA
    + """X, Y = np.tile(X, (3000, 1)), np.tile(Y, (3000, 1))
V, W = rng.normal(size=(4, 3)), rng.normal(size=(2, 4))
for epoch in range(1000):
    dV, dW, cost = np.zeros_like(V), np.zeros_like(W), 0
    for x, y in zip(X, Y):
        h = np.tanh(V @ x)
        error = W @ h - y
        cost += error @ error / 2
        dW += np.outer(error, h)
        dV += np.outer(W.T @ error * (1 - h**2), x)
    V, W = V - dV / len(X), W - dW / len(X)
"""
)

LIST_MATRICES = """import math, random
def times(A, B):
    C = [[0.0] * len(B[0]) for _ in A]
    for i in range(len(A)):
        for j in range(len(B[0])):
            for k in range(len(B)):
                C[i][j] += A[i][k] * B[k][j]
    return C
def flip(A):
    return [list(row) for row in zip(*A)]
def each(f, *matrices):
    return [list(map(f, *rows)) for rows in zip(*matrices)]
def made(rows, columns):
    return [[random.gauss(0, 1) for _ in range(columns)] for _ in range(rows)]
X, Y, V, W = made(24, 3), made(24, 1), made(3, 24), made(24, 1)
for epoch in range(100):
    H = each(math.tanh, times(X, V))
    E = each(lambda a, y: a - y, times(H, W), Y)
    D = each(lambda d, h: d * (1 - h * h), times(E, flip(W)), H)
    W = each(lambda w, g: w - 0.001 * g, W, times(flip(H), E))
    V = each(lambda w, g: w - 0.001 * g, V, times(flip(X), D))
"""

MINIMISED = (
    DATA
    + """from scipy import optimize
def cost_and_gradient(flat, X, Y):
    V, W = flat[:12].reshape(3, 4), flat[12:].reshape(4, 2)
    h = np.tanh(X @ V)
    error = h @ W - Y
    dW = h.T @ error
    delta = error @ W.T * (1 - h**2)
    dV = X.T @ delta
    return 0.5 * np.sum(error**2), np.concatenate([dV.ravel(), dW.ravel()])
optimize.minimize(cost_and_gradient, rng.normal(size=20), args=(X, Y), jac=True)
"""
)

UPDATING_LAYERS = (
    DATA
    + """class Layer:
    def __init__(self, inputs, units):
        self.W = rng.normal(size=(inputs, units))
    def forward(self, x):
        self.x, self.a = x, np.tanh(x @ self.W)
        return self.a
    def backward(self, slope):
        delta = slope * (1 - self.a**2)
        dW = self.x.T @ delta
        dW += 0.01 * self.W
        slope = delta @ self.W.T
        self.W = self.W * 1 - 0.01 * dW
        return slope
layers = [Layer(3, 4), Layer(4, 2)]
for epoch in range(1000):
    slope = layers[1].forward(layers[0].forward(X)) - Y
    for layer in layers[::-1]:
        slope = layer.backward(slope)
    print(np.mean((layers[1].a - Y) ** 2) + 0.005 * np.sum(layers[0].W ** 2))
"""
)

RIGHT = {
    "SciPy's minimiser": (MINIMISED, 20),
    "layers that update themselves": (UPDATING_LAYERS, 20),
    "matrices of lists": (LIST_MATRICES, 96),
    "flat": (FLAT, 26),
    "layers": (LAYERS, 32),
    **{name: (LAYERS.replace(PLAIN_STEP, text), 32) for name, text in OPTIMISERS.items()},
    "lists": (LISTS, 17),
    "autograd": (AUTOGRAD, 6),
    "columns with a penalty": (COLUMNS, 21),
    "np.matrix": (MATRICES, 26),
    "pandas": (FRAMES, 16),
    "no loop": (ONE_STEP, 6),
    "forward pass last": (FORWARD_LAST, 20),
    "batch norm": (BATCH_NORM, 28),
    "sum over many examples": (MANY_EXAMPLES, 20),
    "a column updated over again": (
        MATRICES.replace(
            "T1, T2 = T1 - D1 / 12,", "old = T1\n    T1, T2 = T1 - D1 / 12 - 0.01 * T1,"
        )
        + "    T1[:, 0] = old[:, 0] - D1[:, 0] / 12\n",
        26,
    ),
    "weights piled up row by row": (
        FLAT.replace(
            "dZ2 @ W2.T", "dZ2 @ np.append([], np.vstack([np.empty((0, 2)), W2])).reshape(4, 2).T"
        ),
        26,
    ),
    "a score for a cost": (FLAT.replace("loss = np.mean", "score = 100 - np.mean"), 26),
    "a rate for each layer": (FLAT.replace("1 -= rate *", "1 -= 0.03 *"), 26),
}
"""Each with its number of weights."""
