"""Tracks to the camera's pose."""

import cv2
import numpy as np

from lmms_eval_tasks.geometry.tracking import Tracks

P = dict(
    focal=1.15,
    fsd=0.35,
    floor=0.08,
    rel=0.004,
    occam=0.7,
    centre=0.25,
    rigid=2.5,
    still=0.3,
    stillshare=0.5,
    count=40,
    rsd=1e3,
    quant=0.5,
    tol=0.01,
    near=1.0,
)
_g = np.array([(x, y, z) for x in (-1, 0, 1) for y in (-1, 0, 1) for z in (-1, 0, 1) if x or y or z], float) * (
    1,
    1,
    1.5,
)
HEADINGS = _g / np.linalg.norm(_g, axis=1, keepdims=True)
DEBUG = {}


def rigidity(paths, unit):
    a = paths[0] / unit
    flow = paths - paths[0]
    if len(paths) < 3:
        return np.zeros(len(a))
    x, y = a.real, a.imag
    basis = np.stack([np.ones_like(a), x, y, a * x, a * y, flow[-1] / unit * 10], 1)
    target = flow[1:-1].T
    w = np.ones(len(a))
    for _ in range(6):
        bw = basis.conj().T * w
        fit = np.linalg.solve(bw @ basis + 1e-6 * np.eye(6), bw @ target)
        err = np.sqrt((abs(target - basis @ fit) ** 2).mean(1))
        s = max(np.quantile(err, 0.35), 0.02)
        w = 1 / (1 + (err / (2 * s)) ** 2) ** 2
    return err


def unturn(b, R, f):
    rays = R[:, :, :2] @ np.stack([b.real, b.imag]) + R[:, :, 2:] * f[:, None, None]
    return (rays[:, 0] + 1j * rays[:, 1]) / np.maximum(rays[:, 2], 1e-3)


def rodrigues(w):
    K = np.cross(np.eye(3), w[:, None] / 2)
    return np.linalg.solve(np.eye(3) - K, np.eye(3) + K)


def refine(a, b, w, sig, f0, R, f, t, scales):
    moving = t is not None
    for s in [*scales, None]:
        F = f[:, None]
        p = unturn(b, R, f)
        d = F * p - a
        if moving:
            e = p * t[:, 2:] - (t[:, :1] + 1j * t[:, 1:2])
            n = abs(e) + 1e-6
            u = e.conj() / n
            d = d * u
            along = d.real
            rho = along / n / F
            d = np.minimum(along, 0) + 1j * d.imag
        r2 = (d.real**2 + d.imag**2) / sig**2
        lf = np.log(f / f0)
        if s is None:
            cost = (w * np.log1p(np.minimum(r2, 100) / 2)).sum(1) * 1.5 + lf**2 / 2 / P["fsd"] ** 2
            return cost, R, f, t, (rho if moving else None), r2
        W = w / sig**2 * 1.5 / (s * s + r2 / 2) / (1 + r2 / (s * s * 100))
        rx = R[:, :, 2]
        zz = 1 + (p * (rx[:, :1] - 1j * rx[:, 1:2])).real * 0
        axis = rx[:, :1] + 1j * rx[:, 1:2]
        # d(F p)/dlog f
        depth = (R[:, 2, :1] * b.real + R[:, 2, 1:2] * b.imag) / F + R[:, 2, 2:]
        cols = [F * (-1j - p * p.imag), F * (1 + p * p.real), F * 1j * p, F * (p + (axis - p * rx[:, 2:]) / depth)]
        if moving:
            k = F * np.maximum(rho, 0)
            cols += [k + 0j, k * 1j, -k * p]
            J = np.stack(cols, 1) * u[:, None]
            J[:, 3] += k * t[:, 2:] * p * u
            J.real *= (along < 0)[:, None]
        else:
            J = np.stack(cols, 1)
        Jr = J.view(float)
        JW = Jr * np.repeat(W, 2, 1)[:, None]
        H = JW @ Jr.swapaxes(1, 2)
        g = (JW @ np.ascontiguousarray(d).view(float)[..., None])[..., 0]
        H[:, 3, 3] += 1 / P["fsd"] ** 2
        g[:, 3] += lf / P["fsd"] ** 2
        H += np.diag([1, 1, 1, 4, 10, 10, 10][: H.shape[1]])
        if moving:
            H[:, 4:, 4:] += 1e6 * t[:, :, None] * t[:, None]
        x = -np.linalg.solve(H, g[..., None])[..., 0]
        R = rodrigues(x[:, :3]) @ R
        f = f * np.exp(np.clip(x[:, 3], -0.3, 0.3))
        if moving:
            t = t + x[:, 4:]
            t /= np.linalg.norm(t, axis=1, keepdims=True)


def wq(v, w, q):
    o = np.argsort(v)
    c = np.cumsum(w[o])
    return v[o][np.searchsorted(c, q * c[-1])]


def camera_pose(tracks: Tracks) -> np.ndarray:
    paths = tracks.paths.astype(complex)
    a, b = paths[0], paths[-1]
    unit = max(tracks.width, tracks.height)
    f0 = P["focal"] * unit
    pose = np.eye(4)
    off = np.maximum(abs(a.real) / tracks.width * 2, np.maximum(-a.imag, 0.7 * a.imag) / tracks.height * 2)
    prior = P["centre"] + (1 - P["centre"]) * np.clip((off - 0.3) / 0.45, 0, 1)
    flow = abs(b - a)
    if prior[flow < P["still"]].sum() > P["stillshare"] * prior.sum():
        DEBUG.update(kind="static")
        return pose
    err = rigidity(paths, unit)
    s = max(wq(err, prior, 0.4), 0.03)
    rigid = 1 / (1 + (err / (P["rigid"] * s)) ** 4)
    near = np.exp(-(abs(a[:, None] - a) ** 2) / (2 * (0.06 * unit) ** 2))
    w = prior * rigid * (near @ rigid / near.sum(1)) ** P["near"]
    w *= P["count"] / w.sum()
    size = wq(flow, w, 0.5)
    sig = np.hypot(np.hypot(P["floor"], s), P["rel"] * size)
    big = max(size / sig / 4, 2)
    _, R, f, _, _, _ = refine(a, b, w, sig, f0, np.eye(3)[None], np.array([f0]), None, [big * 4, big])
    c0, R0, f_0, _, _, r0 = refine(a, b, w, sig, f0, R, f, None, np.geomspace(big / 2, 1, 6))
    K = len(HEADINGS)
    left = max(np.sqrt(wq(r0[0], w, 0.7)) / 2, 2)
    c, R, f, t, rho, r2 = refine(
        a, b, w, sig, f0, R0.repeat(K, 0), np.full(K, f0), HEADINGS, np.geomspace(left * 2, 1.5, 4)
    )
    k = np.argsort(c)[:4]
    c, R, f, t, rho, r2 = refine(a, b, w, sig, f0, R[k], f[k], t[k], [1] * 6)
    k = c.argmin()
    gain = (c0[0] - c[k]) / P["count"]
    DEBUG.update(
        kind="move" if gain > P["occam"] else "turn",
        gain=gain,
        c0=c0[0] / P["count"],
        sig=sig,
        s=s,
        size=size,
        f=f[k] / unit,
        f0=f_0[0] / unit,
        n=len(a),
        w=w,
        rho=rho[k],
        r2=r2[k],
        r0=r0[0],
    )
    if gain < P["occam"]:
        pose[:3, :3] = R0[0]
        return pose
    pose[:3, :3] = R[k]
    grid = (
        np.linspace(-0.45, 0.45, 12) * tracks.width + 1j * np.linspace(-0.45, 0.45, 12)[:, None] * tracks.height
    ).ravel()
    pose[:3, 3] = t[k] * max(0, np.quantile(rho[k][abs(grid[:, None] - a).argmin(1)], P["quant"]))
    return pose
