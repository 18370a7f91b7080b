// GCC's own headers. They include nothing themselves, so their order matters, and they poison
// names that the C++ library uses, so every file of the adapter includes this one first.
#ifndef CLIENT_ADAPTERS_GCC_BASE_INTERNALS_H
#define CLIENT_ADAPTERS_GCC_BASE_INTERNALS_H

#define INCLUDE_ALGORITHM
#define INCLUDE_FUNCTIONAL
#define INCLUDE_MAP
#define INCLUDE_MEMORY
#define INCLUDE_SET
#define INCLUDE_STRING
#define INCLUDE_VECTOR

#include <optional>

// clang-format off
#include <gcc-plugin.h>
#include <bversion.h>
#include <tree.h>
#include <rtl.h>
#include <memmodel.h>
#include <emit-rtl.h>
#include <tree-pass.h>
#include <basic-block.h>
#include <tree-ssa-alias.h>
#include <internal-fn.h>
#include <gimple-expr.h>
#include <gimple.h>
#include <gimple-iterator.h>
#include <cgraph.h>
#include <diagnostic.h>
// clang-format on

#endif
