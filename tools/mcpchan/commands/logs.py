"""`mcpchan logs`"""

from mcpchan import robots
from mcpchan.admin import Admin
from mcpchan.robots import RobotOption


def command(robot: RobotOption = None) -> None:
    """Show the robot's recent log lines and its last crash."""
    logs = Admin(robots.resolve(robot)).logs()
    print(logs["lines"])
    print(f"Last crash:\n{logs['crash']}" if logs["crash"] else "No crash is on record")
