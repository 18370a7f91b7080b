#include "client/adapters/llvm/gate/combiners.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/Support/CommandLine.h>

#include "client/adapters/llvm/base/counters.h"

namespace bisect_llvm {
namespace {

// LLVM does not tell how many rules a combiner has, and takes numbers past the last without
// complaint. A limit past the last rule gives the same code as no limit, so it costs no test.
constexpr uint64_t most_rules = 1024;

// Up to 17 a combiner reads its option for each function, and later only when it is made.
constexpr bool rereads_option = LLVM_VERSION_MAJOR < 18;

} // namespace

std::optional<Combiners::Combiner> Combiners::recognize(llvm::Pass &pass, llvm::StringRef argument,
                                                        Phase phase) {
  if (!argument.contains("-combiner") || (rereads_option && runs_among_threads(phase)))
    return std::nullopt;
  Combiner found;
  found.enabled = most_rules;
  llvm::copy_if(argument, std::back_inserter(found.name), [](char c) { return c != '-'; });
  if (LLVM_VERSION_MAJOR < 17)
    found.name += "helper";
  found.option = llvm::cl::getRegisteredOptions().lookup(found.name + "-disable-rule");
  // A combiner whose rules the user has chosen stays the user's.
  llvm::cl::Option *only =
      llvm::cl::getRegisteredOptions().lookup(found.name + "-only-enable-rule");
  if (!found.option || found.option->getNumOccurrences() || (only && only->getNumOccurrences()))
    return std::nullopt;
  if (rereads_option)
    return found;
  found.disabled = private_disabled_rules(pass);
  return found.disabled ? std::optional(found) : std::nullopt;
}

void Combiners::enable_below(Combiner &combiner, uint64_t end) {
  if (std::exchange(combiner.enabled, end) == end)
    return;
  if (rereads_option) {
    const std::string last = "-" + std::to_string(most_rules);
    combiner.option->addOccurrence(0, combiner.option->ArgStr, "!0" + last);
    if (end < most_rules)
      combiner.option->addOccurrence(0, combiner.option->ArgStr, std::to_string(end) + last);
    // A later pipeline must not think that the user gave the option. The reset leaves the rules.
    combiner.option->reset();
    return;
  }
  CombinerRules disabled;
  for (uint64_t rule = end; rule < most_rules; rule++)
    disabled.set(rule);
  *combiner.disabled = std::move(disabled);
}

// The passes may be gone by now, but their options are not.
Combiners::~Combiners() {
  for (auto &[pass, combiner] : known_)
    if (combiner && rereads_option)
      enable_below(*combiner, most_rules);
}

void Combiners::configure(llvm::Pass &pass, llvm::function_ref<llvm::StringRef()> argument,
                          Pipeline &pipeline, Decision decision) {
  const auto [entry, is_new] = known_.try_emplace(&pass);
  if (is_new)
    entry->second = recognize(pass, argument(), pipeline.phase());
  if (std::optional<Combiner> &combiner = entry->second)
    enable_below(*combiner, decision.run ? pipeline.offer_rules(combiner->name, most_rules) : 0);
}

} // namespace bisect_llvm
