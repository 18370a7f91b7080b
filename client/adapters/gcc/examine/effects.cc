#include "client/adapters/gcc/examine/effects.h"

#include <ssa.h>

#include <attribs.h>
#include <calls.h>
#include <cfghooks.h>
#include <cfgloop.h>
#include <except.h>
#include <tree-cfg.h>
#include <tree-dfa.h>
#include <tree-eh.h>

#include "client/adapters/gcc/examine/access.h"
#include "client/adapters/gcc/examine/facts.h"
#include "client/adapters/gcc/examine/version.h"

namespace bisect_gcc {
namespace {

// Around each call, at most this many locals are watched, each of at most this size.
constexpr size_t most_watched = 8;
constexpr uint64_t largest_watched = 1024;

// The program makes this promise, and may well keep it only in spirit, as with a cache.
bool is_declared_without_effects(tree function) {
  return function && !fndecl_built_in_p(function) &&
         (lookup_attribute("const", DECL_ATTRIBUTES(function)) ||
          lookup_attribute("pure", DECL_ATTRIBUTES(function)));
}

// GCC rightly leaves out of a summary what happens on the way to an exit, and in new memory.
bool ends_summaries(const gcall *call) {
  return gimple_call_flags(call) & (ECF_NORETURN | ECF_MALLOC) ||
         gimple_call_return_flags(call) & ERF_NOALIAS ||
         gimple_call_builtin_p(call, BUILT_IN_REALLOC) ||
         gimple_call_builtin_p(call, BUILT_IN_POSIX_MEMALIGN) ||
         is_declared_without_effects(gimple_call_fndecl(call));
}

// Tells the run-time checks of an access, for the sake of any function that is running.
void report_accesses(Statement &statement) {
  Code &code = statement.before;
  const auto report = [&](Extent extent, int kind) {
    code.call(RUN_TIME(check_effects_access), extent.start, extent.size, kind,
              site_at(statement.where));
  };
  for (const Access &access : accesses_of(statement.gimple_statement)) {
    tree variable = variable_of(*access.reference), pointer = pointer_of(*access.reference);
    if (variable ? is_global_var(variable) && !TREE_READONLY(variable) : pointer != NULL_TREE)
      report(extent_of(code, *access.reference), access.kind);
  }
  if (const std::optional<LibraryCopy> copy = library_copy_of(statement.gimple_statement))
    report({copy->to, copy->size}, CHECK_WRITE);
}

// Returns the frame.
tree forbid(Code &code, int forbidden, location_t where, const std::string &detail) {
  tree frame = code.call_built_in(BUILT_IN_FRAME_ADDRESS, build_zero_cst(unsigned_type_node));
  code.call(RUN_TIME(check_effects_enter), frame, forbidden, site_at(where), detail);
  for (tree parameter : current_parameters())
    if (TREE_ADDRESSABLE(parameter) && size_of_variable(parameter))
      code.call(RUN_TIME(check_effects_allow), address_of(parameter), DECL_SIZE_UNIT(parameter),
                CHECK_READ | CHECK_WRITE);
  return frame;
}

tree forbid_as_declared(Code &code, tree function, location_t where) {
  const bool is_const = TREE_READONLY(function);
  return forbid(code, is_const ? CHECK_READ | CHECK_WRITE : CHECK_WRITE, where,
                quoted_name(function, "a function") +
                    (is_const ? " uses memory, but is declared const"
                              : " writes memory, but is declared pure"));
}

bool has_declared_bounds(tree function) {
  return is_declared_without_effects(function) && !DECL_DISREGARD_INLINE_LIMITS(function) &&
         !stdarg_p(TREE_TYPE(function)) && !AGGREGATE_TYPE_P(TREE_TYPE(TREE_TYPE(function)));
}

tree callee_of(const Statement &statement) {
  const gimple *call = statement.gimple_statement;
  return is_gimple_call(call) ? gimple_call_fndecl(call) : NULL_TREE;
}

// Returns the value that a parameter has on entry, or null if that is not at hand.
tree first_value(unsigned position) {
  const std::vector<tree> parameters = current_parameters();
  if (position >= parameters.size() || !POINTER_TYPE_P(TREE_TYPE(parameters[position])) ||
      !is_gimple_reg(parameters[position]))
    return NULL_TREE;
  return get_or_create_ssa_default_def(cfun, parameters[position]);
}

bool is_usable(const std::optional<std::vector<ParameterBytes>> &ranges) {
  return ranges && std::all_of(ranges->begin(), ranges->end(), [](const ParameterBytes &each) {
           return first_value(each.parameter);
         });
}

void allow(Code &code, const std::vector<ParameterBytes> &ranges, int kind) {
  for (const ParameterBytes &range : ranges)
    code.call(RUN_TIME(check_effects_allow),
              code.compute(PLUS_EXPR, sizetype,
                           code.convert(sizetype, first_value(range.parameter)),
                           size_int(range.offset)),
              int64_t(range.size.value_or(UINT64_MAX)), kind);
}

// A function uses its caller's stack for a result in memory, and for variable arguments.
bool can_be_bounded() {
  return !TREE_THIS_VOLATILE(cfun->decl) && !cfun->stdarg && !cfun->static_chain_decl &&
         !cfun->calls_setjmp && !aggregate_value_p(DECL_RESULT(cfun->decl), cfun->decl);
}

void bound_accesses(Body &body, RecordedEffects effects, bool is_summary_fresh) {
  const int flags = flags_from_decl_or_type(cfun->decl);
  if (flags & (ECF_CONST | ECF_PURE))
    effects.writes.emplace();
  if (flags & ECF_CONST && is_summary_fresh)
    effects.reads.emplace();
  const bool bounds_reads = is_usable(effects.reads), bounds_writes = is_usable(effects.writes);
  if (!(bounds_reads || bounds_writes) || !can_be_bounded())
    return;
  Code &code = body.entry;
  tree frame =
      forbid(code, (bounds_reads ? CHECK_READ : 0) | (bounds_writes ? CHECK_WRITE : 0),
             DECL_SOURCE_LOCATION(cfun->decl),
             quoted_name(cfun->decl, "a function") + " uses memory that it is recorded not to");
  if (bounds_reads)
    allow(code, *effects.reads, CHECK_READ);
  if (bounds_writes)
    allow(code, *effects.writes, CHECK_WRITE);
  for (Statement &statement : body.statements)
    if (const gcall *call = dyn_cast<gcall *>(statement.gimple_statement);
        call ? gimple_call_tail_p(call) : is_a<greturn *>(statement.gimple_statement))
      statement.before.call(RUN_TIME(check_effects_leave), frame);
}

// Returns the value that a pointer is an offset from.
tree origin_of(tree pointer) {
  while (pointer && TREE_CODE(pointer) == SSA_NAME) {
    gimple *definition = SSA_NAME_DEF_STMT(pointer);
    if (!is_gimple_assign(definition))
      break;
    tree first = gimple_assign_rhs1(definition);
    if (TREE_CODE(first) == ADDR_EXPR)
      pointer = pointer_of(TREE_OPERAND(first, 0));
    else if (gimple_assign_ssa_name_copy_p(definition) ||
             gimple_assign_rhs_code(definition) == POINTER_PLUS_EXPR)
      pointer = first;
    else
      break;
  }
  return pointer;
}

void check_parameter_use(Statement &statement, const RecordedEffects &effects) {
  if (!is_gimple_assign(statement.gimple_statement))
    return;
  for (const Access &access : accesses_of(statement.gimple_statement)) {
    const bool is_read = access.kind == CHECK_READ;
    tree origin = origin_of(pointer_of(*access.reference));
    for (const unsigned position : is_read ? effects.not_read : effects.not_written)
      if (origin && origin == first_value(position))
        statement.before.check(1, PROMISE(EFFECTS), statement.where,
                               quoted_name(cfun->decl, "a function") +
                                   (is_read ? " reads through " : " writes through ") +
                                   quoted_name(origin, "a parameter") + ", but is recorded not to");
  }
}

bool is_summarized(gcall *call) {
  tree callee = gimple_call_fndecl(call);
  return callee && !fndecl_built_in_p(callee) && !gimple_call_tail_p(call) &&
         !ends_summaries(call) &&
         (has_recorded_effects(call) || gimple_call_flags(call) & (ECF_CONST | ECF_PURE));
}

void watch_across(Statement &statement, tree local) {
  tree callee = gimple_call_fndecl(statement.gimple_statement);
  const auto [start, size] = extent_of_variable(local);
  tree before = statement.before.call(RUN_TIME(check_digest), start, size);
  Code &code = statement.after;
  code.call(RUN_TIME(check),
            code.compare(NE_EXPR, before, code.call(RUN_TIME(check_digest), start, size)),
            int(PROMISE(EFFECTS)), 0, site_at(statement.where, callee),
            quoted_name(callee, "a call") + " changes " + quoted_name(local, "a local") +
                ", but is recorded not to reach it");
}

// A summary also says what a function does with the pointers that it finds through its arguments.
// That shows only in the caller, as a local that the call is thought to leave alone. The caller's
// points-to sets are made anew, so that the fault is seen as soon as the summary has it.
void watch_locals(Body &body) {
  std::vector<tree> locals = addressed_locals(body);
  if (locals.empty() || !flag_tree_pta || cfun->calls_setjmp)
    return;
  compute_may_aliases();
  // Another thread may change one that has escaped.
  const auto is_unfit = [](tree local) {
    return size_of_variable(local) > largest_watched || TREE_THIS_VOLATILE(local) ||
           pt_solution_includes(&cfun->gimple_df->escaped, local);
  };
  locals.erase(std::remove_if(locals.begin(), locals.end(), is_unfit), locals.end());
  for (Statement &statement : body.statements) {
    gcall *call = dyn_cast<gcall *>(statement.gimple_statement);
    if (!call || !is_summarized(call))
      continue;
    size_t watched = 0;
    for (tree local : locals)
      if (!stmt_may_clobber_ref_p(call, local, /*tbaa_p=*/false) && watched++ < most_watched)
        watch_across(statement, local);
  }
}

void report_throw(Code &code, location_t where) {
  code.check(1, PROMISE(EFFECTS), where,
             quoted_name(cfun->decl, "a function") + " throws, but is recorded not to");
}

// Returns the number of a new landing pad, which reports an exception and lets it go on.
int add_reporting_pad(location_t where) {
  eh_region region = gen_eh_region_cleanup(nullptr);
  eh_landing_pad pad = gen_eh_landing_pad(region);
  basic_block block = create_empty_bb(EXIT_BLOCK_PTR_FOR_FN(cfun)->prev_bb);
  block->count = profile_count::zero();
  if (current_loops) {
    add_bb_to_loop(block, current_loops->tree_root);
    loops_state_set(LOOPS_NEED_FIXUP);
  }
  pad->post_landing_pad = gimple_block_label(block);
  EH_LANDING_PAD_NR(pad->post_landing_pad) = pad->index;
  Code code;
  report_throw(code, where);
  // By the end of the optimizer, GCC has turned its own statements for this into calls.
  if (symtab->state < EXPANSION)
    code.add(gimple_build_resx(region->index));
  else
    code.call_built_in(
        BUILT_IN_UNWIND_RESUME,
        code.call_built_in(BUILT_IN_EH_POINTER, build_int_cst(integer_type_node, region->index)));
  gimple_stmt_iterator end = gsi_last_bb(block);
  gsi_insert_seq_after(&end, code.statements(), GSI_CONTINUE_LINKING);
  if (gcall *resume = dyn_cast<gcall *>(gsi_stmt(end)))
    gimple_call_set_ctrl_altering(resume, true);
  return pad->index;
}

void report_if_unwound(gcall *call, location_t where) {
  if (!gsi_one_before_end_p(gsi_for_stmt(call)))
    split_block(gimple_bb(call), call);
  gimple_call_set_tail(call, false);
  add_stmt_to_eh_lp(call, add_reporting_pad(where));
  add_edge_to_landing_pad(call);
  for (edge out : gimple_bb(call)->succs)
    if (out->flags & EDGE_EH)
      out->probability = profile_probability::never();
}

} // namespace

// A function that is `noexcept` has a region that ends the program, so nothing leaves it.
void check_nothrow(Body &body) {
  if (!flag_exceptions || !TREE_NOTHROW(cfun->decl) ||
      lookup_attribute("nothrow", DECL_ATTRIBUTES(cfun->decl)))
    return;
  free_dominance_info(CDI_DOMINATORS);
  for (Statement &statement : body.statements) {
    gimple *own = statement.gimple_statement;
    if (!stmt_can_throw_external(cfun, own))
      continue;
    if (is_a<gresx *>(own) || gimple_call_builtin_p(own, BUILT_IN_UNWIND_RESUME))
      report_throw(statement.before, statement.where);
    else if (gcall *call = dyn_cast<gcall *>(own))
      report_if_unwound(call, statement.where);
  }
}

// A caller in another file relies on the declaration, so each call is a place of the promise too.
void check_declared_effects(Body &body) {
  if (!body.is_in_one_frame())
    return;
  if (has_declared_bounds(cfun->decl)) {
    body.exit.call(RUN_TIME(check_effects_leave),
                   forbid_as_declared(body.entry, cfun->decl, DECL_SOURCE_LOCATION(cfun->decl)));
    for (Statement &statement : body.statements)
      report_accesses(statement);
    return;
  }
  for (Statement &statement : body.statements)
    if (tree callee = callee_of(statement);
        has_declared_bounds(callee) && !DECL_IN_SYSTEM_HEADER(callee))
      statement.after.call(RUN_TIME(check_effects_leave),
                           forbid_as_declared(statement.before, callee, statement.where));
}

void withdraw_declared_effects(Body &body, const Withdrawn &withdrawn) {
  if (withdrawn.at(PROMISE(EFFECTS), DECL_SOURCE_LOCATION(cfun->decl)))
    TREE_READONLY(cfun->decl) = DECL_PURE_P(cfun->decl) = 0;
  for (Statement &statement : body.statements)
    if (has_declared_bounds(callee_of(statement)) &&
        withdrawn.at(PROMISE(EFFECTS), statement.where))
      conceal_callee(statement);
}

void check_effects(Body &body, bool is_summary_fresh) {
  const RecordedEffects effects = is_summary_fresh ? recorded_effects() : RecordedEffects();
  if (is_declared_without_effects(cfun->decl))
    return;
  for (Statement &statement : body.statements) {
    report_accesses(statement);
    check_parameter_use(statement, effects);
    // No frame is above this address, so every function's check ends.
    if (const gcall *call = dyn_cast<gcall *>(statement.gimple_statement);
        call && ends_summaries(call))
      statement.before.call(RUN_TIME(check_effects_leave), -1);
  }
  bound_accesses(body, effects, is_summary_fresh);
  watch_locals(body);
}

} // namespace bisect_gcc
