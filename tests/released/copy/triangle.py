

def triangle(arg1):
    raise NotImplementedError


def pairs(arg1):
    raise NotImplementedError
