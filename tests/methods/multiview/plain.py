"""The papers' updates with no saving at all, and small views to compare the fast forms on."""

import numpy as np
import torch
from scipy.linalg import solve_sylvester

from subspectra.methods.contract import Problem

SHAPES = {"short": (4, 6, 3), "tall": (40, 5)}


def random_views(heights, n_samples=24, seed=0):
    rng = np.random.default_rng(seed)
    views = [rng.normal(0.5, 1, (height, n_samples)) for height in heights]
    return [view / np.linalg.norm(view, axis=0) for view in views]


def tensors(arrays):
    return [torch.from_numpy(array) for array in arrays]


def problem_of(views, n_clusters=3, seed=0, groups=None):
    """Here a sample is a row."""
    samples, widths = np.hstack(views, dtype=np.float32), tuple(view.shape[1] for view in views)
    rng = np.random.default_rng(seed)
    return Problem(samples, widths, n_clusters, None, rng, "cpu", groups=groups)


def svt(matrix, threshold):
    left, singular, right = np.linalg.svd(matrix, full_matrices=False)
    return left * np.maximum(singular - threshold, 0) @ right


def col(matrix, threshold):
    return matrix * np.maximum(1 - threshold / np.linalg.norm(matrix, axis=0), 0)


def ltmsc(X, A, groups, weight, penalties):
    T = np.eye(groups.max() + 1)[groups].T
    V, m = len(X), A[0].shape[1]
    U = np.zeros((V, m, len(T)))
    G, W = np.zeros((2, 3, *U.shape))
    E, Y = [0 * x for x in X], [0 * x for x in X]
    for mu in penalties:
        for v in range(V):
            R = A[v].T @ (X[v] - E[v] + Y[v] / mu) @ T.T + (G - W / mu).sum(axis=0)[v]
            U[v] = solve_sylvester(A[v].T @ A[v], 3 * np.linalg.inv(T @ T.T), R / T.sum(axis=1))
        misfit = [X[v] - A[v] @ U[v] @ T for v in range(V)]
        stacked = col(np.vstack(misfit) + np.vstack(Y) / mu, 1 / mu)
        E = np.split(stacked, np.cumsum([len(x) for x in X])[:-1])
        M = U + W / mu
        G[0] = np.hsplit(svt(np.hstack(M[0]), weight / mu), V)
        G[1] = [part.T for part in np.hsplit(svt(np.hstack(M[1].mT), weight / mu), V)]
        G[2] = svt(M[2].reshape(V, -1), weight / mu).reshape(U.shape)
        Y = [Y[v] + mu * (misfit[v] - E[v]) for v in range(V)]
        W += mu * (U - G)
    return U


def lmsc(X, H, S, weight, sign, penalties):
    """S selects the dictionary's columns."""
    Z, Y3 = np.zeros((2, *S.T.shape))
    E1, Y1, E2, Y2 = 0 * X, 0 * X, 0 * H, 0 * H
    for mu in penalties:
        M, F = X - E1 + Y1 / mu, np.eye(len(S)) - S @ Z
        left, _, right = np.linalg.svd(M @ H.T, full_matrices=False)
        P = left @ right
        ridge = 1e-6 / mu * np.eye(len(H))
        H = sign * solve_sylvester(P.T @ P + ridge, F @ F.T, P.T @ M + (E2 - Y2 / mu) @ F.T)
        J, A = svt(Z - Y3 / mu, weight / mu), H @ S
        Z = np.linalg.solve(A.T @ A + np.eye(len(Z)), A.T @ (H - E2 + Y2 / mu) + J + Y3 / mu)
        E = col(np.vstack([X - P @ H + Y1 / mu, H - A @ Z + Y2 / mu]), 1 / mu)
        E1, E2 = E[: len(X)], E[len(X) :]
        Y1, Y2, Y3 = Y1 + mu * (X - P @ H - E1), Y2 + mu * (H - A @ Z - E2), Y3 + mu * (J - Z)
    return Z


def csmsc(X, A, shared_weight, specific_weight, penalties):
    """C, the D_v, and whether any sparse error is left."""
    V, identity = len(X), np.eye(A[0].shape[1])
    C, W, *D = np.zeros((2 + V, len(identity), X[0].shape[1]))
    E, F, Y, L = ([0 * x for x in X] for _ in range(4))
    for mu in penalties:
        for v in range(V):
            M = X[v] - A[v] @ C + Y[v] / mu
            system = A[v].T @ A[v] + 2 * specific_weight / mu * identity
            D[v] = np.linalg.solve(system, A[v].T @ (M - E[v]))
            E[v] = (M - A[v] @ D[v] + F[v] - L[v] / mu) / 2
            F[v] = col(E[v] + L[v] / mu, 1 / mu)
        J = svt(C + W / mu, shared_weight / mu)
        R = sum(A[v].T @ (X[v] - A[v] @ D[v] - E[v] + Y[v] / mu) for v in range(V))
        C = np.linalg.solve(sum(a.T @ a for a in A) + identity, R + J - W / mu)
        for v in range(V):
            Y[v] += mu * (X[v] - A[v] @ (C + D[v]) - E[v])
            L[v] += mu * (E[v] - F[v])
        W += mu * (C - J)
    return C, np.stack(D), np.vstack(F).any()
