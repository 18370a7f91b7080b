/* Stock clang, and the other tools that are built on LLVM. */
#ifndef CLIENT_COMPILER_LLVM_STOCK_H
#define CLIENT_COMPILER_LLVM_STOCK_H

#include "client/compiler/stock.h"

extern const stock_operations llvm_stock;
extern const stock_operations flang_stock;

#endif
