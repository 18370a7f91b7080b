#include "client/adapters/gcc/pass_kind.h"

#include <context.h>
#include <link.h>

#include "client/adapters/gcc/base/version.h"

namespace bisect_gcc {
namespace {

struct RoleRule {
  const char *passes;
  Role role;
};

constexpr RoleRule role_rules[] = {
#define PASSES(role, names) {names, Role::role},
#include "client/adapters/gcc/pass_roles.def"
#undef PASSES
};

// Other names for a step than those that follow from its own.
constexpr struct {
  Role role;
  const char *alias;
} extra_aliases[] = {
    {Role::Vectorizer, "tree-ifcvt"},
    {Role::Vectorizer, "ifcvt"},
    {Role::EarlyInliner, "inline"},
};

const RoleRule *find_rule(const std::string &name) {
  for (const RoleRule &rule : role_rules)
    if (strstr(rule.passes, (' ' + name + ' ').c_str()))
      return &rule;
  return nullptr;
}

// dladdr would be slow, as it goes through all of GCC's symbols. The loader lists the program
// first, so this looks at that entry and stops.
bool is_in_program(const void *address) {
  const auto contains = [](dl_phdr_info *program, size_t, void *wanted) {
    const uintptr_t offset = reinterpret_cast<uintptr_t>(wanted) - program->dlpi_addr;
    for (unsigned i = 0; i < program->dlpi_phnum; i++)
      if (const auto &segment = program->dlpi_phdr[i];
          segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz)
        return 1;
    return -1;
  };
  return dl_iterate_phdr(contains, const_cast<void *>(address)) == 1;
}

// Nothing tells whether another plugin's pass is an optimization, so it counts as required.
bool is_from_plugin(const opt_pass *pass) {
  const void *virtual_table = *reinterpret_cast<const void *const *>(pass);
  return !is_in_program(virtual_table);
}

Role role_of(const opt_pass *pass, const std::string &instance, const std::string &family) {
  if (is_from_plugin(pass))
    return Role::Required;
  if (instance == other_last_constant_folding)
    return Role::LastConstantFolding;
  for (const std::string *name : {&instance, &family})
    if (const RoleRule *rule = find_rule(*name))
      return rule->role;
  return pass->sub ? Role::Required : Role::Skippable;
}

} // namespace

const PassKind &PassKind::of(const opt_pass *pass) {
  static auto *const known = new hash_map<const opt_pass *, const PassKind *>;
  bool existed = false;
  const PassKind *&kind = known->get_or_insert(pass, &existed);
  if (!existed)
    kind = new PassKind(pass);
  return *kind;
}

PassKind::PassKind(const opt_pass *pass) : role_(Role::Required) {
  // Only a pass's dump option keeps the number of its instance.
  const dump_file_info *dump = pass->name && pass->name[0] != '*' && pass->static_pass_number > 0
                                   ? g->get_dumps()->get_dump_file_info(pass->static_pass_number)
                                   : nullptr;
  if (dump && dump->glob) {
    const std::string instance = dump->swtch;
    const std::string family = dump->glob;
    const size_t prefix = family.find('-') + 1;
    // The two differ for a pass with a space in its name: -fdump-rtl-pre, "-fdisable-rtl-rtl pre".
    name_ = family.substr(0, prefix) + pass->name + instance.substr(family.size());
    aliases_ = {instance, family, instance.substr(prefix), family.substr(prefix)};
    role_ = role_of(pass, instance, family);
  } else {
    name_ = pass->name && pass->name[0] ? pass->name : "*unnamed";
  }
  for (const auto &extra : extra_aliases)
    if (extra.role == role_)
      aliases_.emplace_back(extra.alias);
  for (const std::string &alias : aliases_)
    alias_pointers_.push_back(alias.c_str());
  alias_pointers_.push_back(nullptr);
}

} // namespace bisect_gcc
