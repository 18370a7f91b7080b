#include "client/adapters/gcc/examine/restrict.h"

#include <cfgloop.h>

#include "client/adapters/gcc/examine/access.h"

namespace bisect_gcc {
namespace {

bool is_restrict(tree parameter) {
  return POINTER_TYPE_P(TREE_TYPE(parameter)) && TYPE_RESTRICT(TREE_TYPE(parameter));
}

// Which restrict parameter each pointer is based on, wherever in the function it is used. Bases are
// numbered as checks.h does.
class Bases {
public:
  static constexpr int NONE = 0, UNKNOWN = -1, UNSET = -2;

  explicit Bases(const Body &body) {
    int count = 0;
    for (tree parameter : current_parameters())
      bases_[parameter] = is_restrict(parameter) ? ++count : NONE;
    while (propagate(body)) {
    }
  }

  int of_memory(tree reference) const {
    tree pointer = pointer_of(reference);
    return pointer ? of_pointer(pointer) : NONE;
  }

private:
  int of_pointer(tree pointer) const {
    if (TREE_CODE(pointer) == ADDR_EXPR)
      return of_memory(TREE_OPERAND(pointer, 0));
    if (integer_zerop(pointer))
      return UNSET;
    if (!is_gimple_reg(pointer) || !POINTER_TYPE_P(TREE_TYPE(pointer)))
      return UNKNOWN;
    const auto found = bases_.find(pointer);
    return found == bases_.end() ? UNSET : found->second;
  }

  int of_result(gimple *statement) const {
    const bool follows_first =
        is_gimple_assign(statement) &&
        (gimple_assign_single_p(statement) || gimple_assign_cast_p(statement) ||
         gimple_assign_rhs_code(statement) == POINTER_PLUS_EXPR);
    return follows_first ? of_pointer(gimple_assign_rhs1(statement)) : UNKNOWN;
  }

  // Returns whether anything changed.
  bool propagate(const Body &body) {
    bool changed = false;
    for (const Statement &statement : body.statements) {
      for (tree result : results_of(statement.gimple_statement)) {
        if (!is_gimple_reg(result) || !POINTER_TYPE_P(TREE_TYPE(result)))
          continue;
        const int given = of_result(statement.gimple_statement);
        int &base = bases_.try_emplace(result, UNSET).first->second;
        if (given == UNSET || given == base || base == UNKNOWN)
          continue;
        base = base == UNSET ? given : UNKNOWN;
        changed = true;
      }
    }
    return changed;
  }

  std::map<tree, int> bases_;
};

bool has_unchecked_restrict;

void note_declaration(void *data, void *) {
  tree declared = static_cast<tree>(data);
  if ((TREE_CODE(declared) == FIELD_DECL || (VAR_P(declared) && is_global_var(declared))) &&
      !DECL_IN_SYSTEM_HEADER(declared) && is_restrict(declared))
    has_unchecked_restrict = true;
}

struct CliqueAccess {
  Statement *statement;
  Access access;
  int base;
};
using Clique = std::vector<CliqueAccess>;

// The function's own clique holds for a whole call. Any other is from a call that was inlined.
constexpr int own_clique = 1;

// An inlined call may be in a loop, and a pass may have moved some of its accesses out. So its
// clique is split by loop. An access without a line may be one for the next time round.
std::map<std::pair<int, int>, Clique> cliques_of(Body &body) {
  std::map<std::pair<int, int>, Clique> cliques;
  for (Statement &statement : body.statements) {
    const gimple *own = statement.gimple_statement;
    // std::valarray does not keep the promise of its restrict member.
    if (in_system_header_at(statement.where))
      continue;
    for (const Access &access : accesses_of(statement.gimple_statement)) {
      tree base = *base_of(access.reference);
      const int clique = DECL_P(base) ? 0 : MR_DEPENDENCE_CLIQUE(base);
      const bool may_be_unused =
          access.kind == CHECK_READ && VECTOR_TYPE_P(TREE_TYPE(*access.reference));
      if (!clique || may_be_unused || (clique != own_clique && !gimple_has_location(own)))
        continue;
      const int loop = clique == own_clique ? 0 : gimple_bb(own)->loop_father->num;
      cliques[{clique, loop}].push_back({&statement, access, MR_DEPENDENCE_BASE(base)});
    }
  }
  return cliques;
}

bool has_several_bases(const Clique &clique) {
  return std::any_of(clique.begin(), clique.end(),
                     [&](const CliqueAccess &each) { return each.base != clique[0].base; });
}

// Returns the last code that comes before all the accesses. Each inlined call passes through it.
Code &start_of(Body &body, const Clique &clique) {
  const auto block_of = [](const CliqueAccess &each) {
    return gimple_bb(each.statement->gimple_statement);
  };
  basic_block block = block_of(clique[0]);
  for (const CliqueAccess &each : clique)
    block = nearest_common_dominator(CDI_DOMINATORS, block, block_of(each));
  for (const CliqueAccess &each : clique)
    if (block_of(each) == block)
      return each.statement->before;
  const gimple *branch = gsi_stmt(gsi_last_nondebug_bb(block));
  return std::find_if(body.statements.begin(), body.statements.end(),
                      [&](const Statement &each) { return each.gimple_statement == branch; })
      ->before;
}

} // namespace

void follow_restrict_declarations(const char *plugin) {
  register_callback(plugin, PLUGIN_FINISH_DECL, note_declaration, nullptr);
}

void check_cliques(Body &body) {
  // No code can go before the branch of an abnormal edge.
  if (cfun->calls_setjmp || cfun->has_nonlocal_label || !current_loops || has_unchecked_restrict)
    return;
  calculate_dominance_info(CDI_DOMINATORS);
  for (const auto &[key, clique] : cliques_of(body)) {
    if (!has_several_bases(clique))
      continue;
    Code &first = key.first == own_clique ? body.entry : start_of(body, clique);
    tree run = first.call(RUN_TIME(check_restrict_enter));
    for (const auto &[statement, access, base] : clique) {
      const auto [start, size] = extent_of(statement->before, *access.reference);
      statement->before.call(RUN_TIME(check_restrict_access), run, base, start, size, access.kind,
                             site_at(statement->where));
    }
  }
  free_dominance_info(CDI_DOMINATORS);
}

void check_restrict(Body &body) {
  const std::vector<tree> parameters = current_parameters();
  if (!body.is_in_one_frame() || std::none_of(parameters.begin(), parameters.end(), is_restrict))
    return;
  const Bases bases(body);
  tree run = body.entry.call(RUN_TIME(check_restrict_enter));
  for (Statement &statement : body.statements) {
    for (const Access &access : accesses_of(statement.gimple_statement)) {
      const int base = bases.of_memory(*access.reference);
      tree variable = variable_of(*access.reference);
      if (base < Bases::NONE || (variable && !is_global_var(variable)))
        continue;
      const auto [start, size] = extent_of(statement.before, *access.reference);
      statement.before.call(RUN_TIME(check_restrict_access), run, base, start, size, access.kind,
                            site_at(statement.where));
    }
  }
}

void withdraw_restrict(Body &body, const Withdrawn &withdrawn) {
  for (Statement &statement : body.statements)
    if (gimple_call_builtin_p(statement.gimple_statement, BUILT_IN_MEMCPY) &&
        withdrawn.at(PROMISE(RESTRICT), statement.where))
      gimple_call_set_fndecl(statement.gimple_statement, builtin_decl_explicit(BUILT_IN_MEMMOVE));
  if (std::none_of(body.statements.begin(), body.statements.end(), [&](const Statement &each) {
        return withdrawn.at(PROMISE(RESTRICT), each.where);
      }))
    return;
  for (tree parameter : current_parameters()) {
    tree &type = TREE_TYPE(parameter);
    if (is_restrict(parameter))
      type = build_qualified_type(type, TYPE_QUALS(type) & ~TYPE_QUAL_RESTRICT);
  }
}

} // namespace bisect_gcc
