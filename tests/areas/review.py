PAGES = {}
OBJECTS = {}
ROUTES = {}
IDS = {}
