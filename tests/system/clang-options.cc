// A plugin that lists every option in clang's table, for the driver, for clang-cl and for -cc1.
// Each line has that mode, how many of the following words clang's own parser gives the option, and
// the option.

// libtool defines this, and LLVM uses it as a name.
#undef PIC

#include <llvm/Config/llvm-config.h>
#include <llvm/Option/Arg.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Option/OptTable.h>
#include <llvm/Support/raw_ostream.h>

// clang's own headers are in another package, and little of them is needed.
#if LLVM_VERSION_MAJOR >= 22
namespace clang {
#else
namespace clang::driver {
#endif
const llvm::opt::OptTable &getDriverOptTable();
}
namespace clang::driver {}
using namespace clang;
using namespace clang::driver;

namespace {

// The bits are those of clang/Driver/Options.h.
std::unique_ptr<llvm::opt::Arg> parse(const llvm::opt::ArgList &words, llvm::StringRef mode,
                                      unsigned &end) {
  const llvm::opt::OptTable &table = getDriverOptTable();
#if LLVM_VERSION_MAJOR >= 19
  constexpr unsigned driver = 1 << 0, cl = 1 << 1, cc1 = 1 << 2;
  return table.ParseOneArg(words, end,
                           llvm::opt::Visibility(mode == "cl"    ? cl
                                                 : mode == "cc1" ? cc1
                                                                 : driver));
#else
  constexpr unsigned core = 1 << 8, cc1 = 1 << 10, no_driver = 1 << 12, flang = 1 << 16;
  constexpr unsigned dxc = LLVM_VERSION_MAJOR >= 16 ? 1 << 17 : 0, cl = 1 << 9 | dxc << 1;
  return mode == "cl"    ? table.ParseOneArg(words, end, core | cl, no_driver)
         : mode == "cc1" ? table.ParseOneArg(words, end, cc1, 0)
                         : table.ParseOneArg(words, end, 0, cl | dxc | flang | no_driver);
#endif
}

void describe(const std::string &option, llvm::StringRef mode) {
  const char *words[] = {option.c_str(), "a", "b", "c", "d"};
  const llvm::opt::InputArgList list(std::begin(words), std::end(words));
  unsigned end = 0;
  const auto parsed = parse(list, mode, end);
  if (parsed && parsed->getOption().getKind() > llvm::opt::Option::UnknownClass)
    llvm::outs() << mode << ' ' << end - 1 << ' ' << option << '\n';
}

void list_options(llvm::StringRef mode) {
  const llvm::opt::OptTable &table = getDriverOptTable();
  for (unsigned id = 1; id <= table.getNumOptions(); id++) {
    if (table.getOption(id).getKind() <= llvm::opt::Option::UnknownClass)
      continue;
    for (const char *prefix : {"-", "--", "/"}) {
      // Elsewhere a slash begins only the options of HLSL, which is not searched.
      if (*prefix == '/' && mode != "cl")
        continue;
      const std::string option = prefix + llvm::StringRef(table.getOptionName(id)).str();
      describe(option, mode);
      // Some options have one value joined to them, and another after it.
      describe(option + "joined", mode);
    }
  }
}

__attribute__((constructor)) void list_every_mode() {
  for (const char *mode : {"driver", "cl", "cc1"})
    list_options(mode);
  llvm::outs().flush();
}

} // namespace
