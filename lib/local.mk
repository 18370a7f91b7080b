include_HEADERS = lib/bisect.h
pkgconfig_DATA = lib/libbisect.pc
