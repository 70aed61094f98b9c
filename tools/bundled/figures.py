"""The dancer's poses. She faces the viewer, so her left is screen right."""

from .posing import Arm, Figure, Lifted, Planted

ON_HIP = Arm(-35, -16, -74, 92, wrist=52, palm=12)
OVERHEAD = Arm(58, 12, 80, 48, wrist=-20, palm=70)

# fmt: off
FIGURES = {
    "rest": Figure(
        (0.06, 0.95, 0.01), (0, -6, -8), (-4, 8, 15), (0, -3, -15),
        ON_HIP, Arm(-72, -4, 25, 22, wrist=32),
        Planted(0.11), Planted(0.14, 0.14, 26, 20), hair=(5, -38),
    ),
    "sway": Figure(
        (-0.12, 0.88, 0), (0, 10, 12), (0, -14, -26), (0, -8, 4),
        Arm(-24, 0, -20, 42, wrist=32), Arm(-16, 0, 60, 58, wrist=-35),
        Planted(heel=30), Planted(), hair=(5, 30), grin=0.4,
    ),
    "groove": Figure(
        (0.13, 0.86, 0), (4, -12, -13), (0, 18, 27), (0, 8, -4),
        Arm(-28, 0, 65, 85, wrist=45, palm=-40), Arm(-35, 10, -25, 50, wrist=25),
        Planted(), Planted(heel=34), hair=(5, -35), grin=0.7,
    ),
    "reach": Figure(
        (-0.07, 1.0, 0), (0, -10, -6), (-8, 0, -22), (-12, -18, -4),
        Arm(-28, -10, 0, 12, wrist=20), Arm(68, 5, 60, 10, wrist=10),
        Lifted(-14, 20, 35, 10), Planted(heel=42), hair=(10, 25), grin=0.5, brows=0.8,
    ),
    "arc": Figure(
        (-0.07, 1.0, 0), (0, 6, -2), (-5, 0, 30), (-4, 10, 6),
        Arm(18, 10, 25, 22, wrist=-15), OVERHEAD,
        Lifted(26, 54, 55, 108), Planted(heel=42), hair=(5, -25), grin=0.2, brows=0.5,
    ),
    "leap": Figure(
        (0, 1.25, 0), (0, 0, 0), (-12, 0, 3), (-10, 0, -6),
        Arm(48, 5, 60, 12, wrist=-20), Arm(40, 5, 60, 12, wrist=-20),
        Lifted(20, 46, 45, 80), Lifted(8, 54, 40, 6), hair=(50, 25), grin=1, brows=1,
    ),
    "kick": Figure(
        (-0.04, 0.95, 0), (-6, 12, -26), (0, -4, 6), (0, 14, 12),
        Arm(22, -12, 40, 14, wrist=-15), Arm(46, 5, 75, 40, wrist=-20, palm=40),
        Lifted(18, 80, 55, 3), Planted(heel=12), hair=(15, -35), grin=1, brows=0.6,
    ),
    "arabesque": Figure(
        (-0.12, 0.95, 0), (22, -42, -36), (-26, 8, 14), (-8, 8, 10),
        Arm(2, -22, 10, 10, wrist=12), Arm(38, 42, 30, 8, wrist=10),
        Lifted(-36, 30, 35, 8), Planted(turnout=38, heel=14), hair=(20, 25), grin=0.2, brows=0.5,
    ),
    "lunge": Figure(
        (-0.12, 0.77, -0.03), (10, -8, -12), (4, 10, -16), (-8, 6, 14),
        Arm(12, -5, 20, 8, wrist=10), Arm(-8, 15, 0, 14, wrist=25),
        Planted(0.39, 0.08, 36, 14), Planted(0.18, 0.09, 36), hair=(10, 30), grin=0.6,
    ),
    "crouch": Figure(
        (0, 0.72, -0.1), (22, 0, 0), (14, 0, 4), (-28, 0, -8),
        Arm(-46, 14, -10, 32, wrist=55), Arm(-40, 14, -10, 36, wrist=55),
        Planted(0.18, turnout=36), Planted(0.18, turnout=36), hair=(10, -20), brows=0.4,
    ),
    "curtsy": Figure(
        (0.1, 0.8, -0.08), (16, 4, 4), (12, -6, 20), (-8, -8, -6),
        Arm(-22, 12, 0, 22, wrist=30), Arm(14, -8, 30, 24, wrist=-25),
        Planted(turnout=34), Planted(-0.1, -0.32, 35, 48), hair=(5, -25), grin=0.2,
    ),
    "plie": Figure(
        (0, 0.78, -0.01), (3, 0, 0), (-3, 0, 5), (4, 14, 8),
        Arm(-18, 14, -5, 28, wrist=-12, palm=40), Arm(-8, 10, 5, 26, wrist=-18, palm=40),
        Planted(0.2, 0.07, 58), Planted(0.2, 0.07, 58), hair=(0, -18),
    ),
    "fifth": Figure(
        (0, 1.05, 0), (0, -10, 0), (-8, 4, -4), (-8, 14, 6),
        OVERHEAD, OVERHEAD,
        Planted(0.07, 0.09, 40, 58), Planted(0.07, 0.05, 40, 58), hair=(0, -20), brows=0.7,
    ),
    "point": Figure(
        (-0.08, 0.9, 0), (0, 8, 12), (-6, 0, -8), (-12, 20, 6),
        Arm(56, 8, 50, 4, palm=30), ON_HIP,
        Planted(0.27, 0.1, 30, 35), Planted(0.15), hair=(10, -35), grin=1, brows=0.8,
    ),
    "dip": Figure(
        (-0.1, 0.82, -0.03), (8, 8, 10), (8, 6, 6), (-4, 10, -4),
        Arm(-44, 12, 10, 4), ON_HIP,
        Planted(0.25, heel=32), Planted(0.15), hair=(15, -35), grin=0.4,
    ),
    "strut": Figure(
        (0.07, 0.9, 0), (-4, -24, -6), (4, 30, 14), (0, 0, -10),
        Arm(-12, 10, 80, 95, wrist=-15), Arm(-22, -10, -75, 85, wrist=-15),
        Planted(), Lifted(62, 26, 20, 95, 40), hair=(20, -30), grin=0.8, brows=0.4,
    ),
}
# fmt: on
