#include "client/adapters/gcc/examine/examiner.h"

#include <stringpool.h>

#include <attribs.h>
#include <context.h>
#include <langhooks.h>

#include "client/adapters/gcc/base/diagnostics.h"
#include "client/adapters/gcc/examine/arithmetic.h"
#include "client/adapters/gcc/examine/assembly.h"
#include "client/adapters/gcc/examine/calls.h"
#include "client/adapters/gcc/examine/effects.h"
#include "client/adapters/gcc/examine/facts.h"
#include "client/adapters/gcc/examine/floating.h"
#include "client/adapters/gcc/examine/folding.h"
#include "client/adapters/gcc/examine/locals.h"
#include "client/adapters/gcc/examine/memory.h"
#include "client/adapters/gcc/examine/points_to.h"
#include "client/adapters/gcc/examine/races.h"
#include "client/adapters/gcc/examine/restrict.h"
#include "client/adapters/gcc/examine/types.h"
#include "client/adapters/gcc/examine/version.h"
#include "lib/examined.h"

#define CHECK(name) PB_(EXAMINATION__CHECK__CHECK_##name)

namespace bisect_gcc {
namespace {

template <typename Kind> class ExaminingPass : public Kind {
public:
  ExaminingPass(opt_pass_type kind, std::function<void()> work)
      : Kind({kind, "*examine", OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0}, g), work_(std::move(work)) {
  }

  unsigned execute(function *) override {
    work_();
    return 0;
  }

private:
  std::function<void()> work_;
};

// GCC owns a pass once it is registered.
// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks)
void add_pass_after(const char *earlier, std::function<void()> work) {
  register_pass(new ExaminingPass<gimple_opt_pass>(GIMPLE_PASS, std::move(work)),
                PASS_POS_INSERT_AFTER, earlier, 1);
}

// The work is done on each function, once the earlier pass is done with them all.
void add_module_pass_after(const char *earlier, const std::function<void()> &work) {
  const auto on_each_function = [work] {
    cgraph_node *node;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node) {
      push_cfun(DECL_STRUCT_FUNCTION(node->decl));
      work();
      cgraph_edge::rebuild_edges();
      free_dominance_info(CDI_DOMINATORS);
      pop_cfun();
    }
  };
  register_pass(new ExaminingPass<simple_ipa_opt_pass>(SIMPLE_IPA_PASS, on_each_function),
                PASS_POS_INSERT_AFTER, earlier, 1);
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

// The run-time checks are built for 64 bits. A fat object has two versions of its code, and the
// link chooses one.
bool can_carry_out(PB(Examination__Check) check) {
  if (check != CHECK(NONE) && POINTER_SIZE != 64)
    return false;
  if (check == CHECK(OPTIMIZED))
    return in_lto_p || !flag_generate_lto || !flag_fat_lto_objects;
  return check == CHECK(NONE) || check == CHECK(PROGRAM);
}

// Other front ends make code of their own that breaks C's rules, as Fortran's does for its arrays.
bool follows_rules_of_c() { return lang_GNU_C() || lang_GNU_CXX(); }

// A resolver runs before the program's relocations are done.
bool can_make_calls() {
  for (const char *attribute : {"naked", "interrupt", "no_caller_saved_registers"})
    if (lookup_attribute(attribute, DECL_ATTRIBUTES(cfun->decl)) ||
        lookup_attribute(attribute, TYPE_ATTRIBUTES(TREE_TYPE(cfun->decl))))
      return false;
  cgraph_node *node = cgraph_node::get(cfun->decl);
  return !node ||
         !node->call_for_symbol_and_aliases(
             [](cgraph_node *alias, void *) { return bool(alias->ifunc_resolver); }, nullptr, true);
}

void withdraw(const Withdrawn &withdrawn) {
  Body body;
  withdraw_restrict(body, withdrawn);
  withdraw_memory(body, withdrawn);
  withdraw_races(body, withdrawn);
  withdraw_calls(body, withdrawn);
  withdraw_declared_effects(body, withdrawn);
  withdraw_assembly(body, withdrawn);
  withdraw_float_licences(body, withdrawn);
  withdraw_arithmetic(body, withdrawn);
  withdraw_locals(body, withdrawn);
  body.commit();
}

void check_program() {
  Body body;
  if (!follows_rules_of_c()) {
    check_restrict(body);
    note_float_licences(body);
    body.entry.note_unchecked(PROMISE(OTHER), DECL_SOURCE_LOCATION(cfun->decl),
                              "code in a language of which only some rules are checked");
  } else if (!body.names_registers()) {
    check_races(body);
    check_memory(body, check_locals(body));
    check_restrict(body);
    check_arithmetic(body);
    check_calls(body);
    note_float_licences(body);
    note_reliances(body);
    check_declared_effects(body);
  }
  check_assembly(body);
  body.commit();
}

// The required passes of the back end do these without a step.
void make_translation_literal() {
  gcc_options options = global_options;
  options.x_flag_tree_ter = options.x_flag_tree_coalesce_vars = 0;
  options.x_flag_shrink_wrap = options.x_flag_crossjumping = options.x_flag_ipa_ra = 0;
  set_function_options(options);
}

} // namespace

Examiner *Examiner::start(const char *plugin, bisect_pipeline *pipeline) {
  const PB(Examination) *examination = pipeline_examination(pipeline);
  if (!examination || !can_carry_out(examination->check))
    return nullptr;
  begin_code(plugin, pipeline_key(pipeline));
  if (examination->check == CHECK(OPTIMIZED)) {
    follow_locals(plugin);
    follow_restrict_declarations(plugin);
  }
  auto *self = new Examiner(*examination);
  register_callback(plugin, PLUGIN_ALL_PASSES_END, restore_globals, self);
  pipeline_set_examined(pipeline, &self->outcome_);
  return self;
}

Examiner::Examiner(const PB(Examination) &examination)
    : check_(examination.check), withdrawn_(examination) {
  // Warnings about the added code could fail the build.
  silence_warnings();
  if (!in_lto_p && (check_ == CHECK(PROGRAM) || !withdrawn_.empty())) {
    hold_back_folding(withdrawn_, check_ == CHECK(PROGRAM));
    add_pass_after(last_pass_of_source, [this] { examine_source(); });
  }
  // The analysis of a whole link has no code. Its partitions get the same examination.
  if (!translates_literally() || flag_wpa)
    return;
  if (flag_generate_lto)
    add_module_pass_after(last_pass_of_lto_compile, [this] { examine_optimized(); });
  else
    add_pass_after(last_pass_of_optimizer, [this] { examine_optimized(); });
}

void Examiner::note_step(const opt_pass *pass) {
  if (pass->type == GIMPLE_PASS && symtab->state >= EXPANSION && summary_ != Summary::Late)
    summary_ = strcmp(pass->name, "modref") == 0 ? Summary::Late : Summary::Stale;
}

void Examiner::examine_source() {
  resume_folding();
  if (!withdrawn_.empty())
    withdraw(withdrawn_);
  if (check_ == CHECK(PROGRAM) && can_make_calls())
    check_program();
}

void Examiner::note_unaddressed_globals(const Body &body) {
  for (const Statement &statement : body.statements)
    for (tree variable : variables_in(statement.gimple_statement))
      if (is_global_var(variable) && !TREE_ADDRESSABLE(variable))
        unaddressed_globals_.insert(variable);
}

// GCC marks a global once a check has its address. The functions that are still to come would then
// be optimized in another way than without checks.
void Examiner::restore_globals(void *, void *examiner) {
  for (tree variable : std::exchange(static_cast<Examiner *>(examiner)->unaddressed_globals_, {}))
    TREE_ADDRESSABLE(variable) = 0;
}

void Examiner::examine_optimized() {
  const bool is_summary_fresh = std::exchange(summary_, Summary::Early) != Summary::Stale;
  Body body;
  if (symtab->state >= EXPANSION)
    note_unaddressed_globals(body);
  if (can_make_calls() && !body.names_registers()) {
    check_types(body);
    check_facts(body);
    check_cliques(body);
    check_effects(body, is_summary_fresh);
    check_nothrow(body);
  }
  // Without the marks of their ends, no two variables share a slot of the stack.
  for (Statement &statement : body.statements)
    statement.removed = gimple_clobber_p(statement.gimple_statement) &&
                        TREE_CODE(gimple_assign_lhs(statement.gimple_statement)) != SSA_NAME;
  body.commit();
  make_translation_literal();
}

} // namespace bisect_gcc
