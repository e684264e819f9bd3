"""The window's frame: its menus, its bars, and the tabs that hold the panels."""
