"""GenICam cameras: one set of camera logic over two back ends."""
