"""The main window, with its menus, bars and dialogs."""
