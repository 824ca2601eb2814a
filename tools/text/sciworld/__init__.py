"""ScienceWorld: school science tasks on a Java simulator."""
