def of_store(db, pack):
    return {}


def checked(pack, table, format):
    return {}


def check_store(db):
    return None
