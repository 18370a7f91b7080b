#include "client/adapters/gcc/examine/locals.h"

#include <fold-const.h>

#include "client/adapters/gcc/examine/access.h"
#include "client/adapters/gcc/examine/version.h"

namespace bisect_gcc {
namespace {

// Each run of its block would fill a larger one.
constexpr uint64_t largest_followed = 64 << 10;

bool is_local(tree variable) {
  return VAR_P(variable) && auto_var_in_fn_p(variable, cfun->decl) &&
         !DECL_HARD_REGISTER(variable) && !DECL_NONLOCAL_FRAME(variable) &&
         !DECL_HAS_VALUE_EXPR_P(variable) && size_of_variable(variable);
}

bool is_named_register(tree variable) {
  return (TREE_CODE(variable) == PARM_DECL || is_local(variable)) && is_gimple_reg(variable) &&
         !DECL_ARTIFICIAL(variable);
}

bool is_setjmp(const gimple *statement) {
  tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
  return callee && gimple_call_flags(statement) & ECF_RETURNS_TWICE && DECL_NAME(callee) &&
         strstr(IDENTIFIER_POINTER(DECL_NAME(callee)), "setjmp");
}

bool forgets_object(const gimple *statement) {
  return begins_object(statement) && !is_gimple_reg(gimple_assign_lhs(statement)) &&
         int_size_in_bytes(TREE_TYPE(gimple_assign_lhs(statement))) > 0;
}

// `T()` stores zeros in an object and then calls its implicit constructor. Returns the object if
// the two statements are the last such store and that call.
tree value_initialized_by(const gimple *store, const gimple *call) {
  tree callee = is_gimple_call(call) ? gimple_call_fndecl(call) : NULL_TREE;
  if (!store || !callee || !DECL_CXX_CONSTRUCTOR_P(callee) || gimple_call_num_args(call) != 1 ||
      !gimple_assign_single_p(store) || !initializer_zerop(gimple_assign_rhs1(store)))
    return NULL_TREE;
  tree own_class = TYPE_MAIN_VARIANT(TYPE_METHOD_BASETYPE(TREE_TYPE(callee)));
  for (tree part = gimple_assign_lhs(store);; part = TREE_OPERAND(part, 0)) {
    if (TYPE_MAIN_VARIANT(TREE_TYPE(part)) == own_class)
      return part;
    if (!handled_component_p(part))
      return NULL_TREE;
  }
}

std::vector<tree> declared_by(gimple *statement) {
  std::vector<tree> variables;
  if (const gbind *scope = dyn_cast<gbind *>(statement))
    for (tree each = gimple_bind_vars(scope); each; each = DECL_CHAIN(each))
      variables.push_back(each);
  return variables;
}

// A life begins where the variable is first named. A jump may enter a block past its start, and a
// temporary has no block.
class MemoryLocals {
public:
  explicit MemoryLocals(Body &body) : body_(body) {}

  std::set<tree> check() {
    const gimple *last_store = nullptr;
    for (Statement &statement : body_.statements) {
      gimple *own = statement.gimple_statement;
      if (ends_storage(own))
        end(statement, gimple_assign_lhs(own));
      else if (forgets_object(own))
        forget_object(statement);
      else if (!gimple_clobber_p(own))
        for (tree variable : variables_in(own))
          begin(statement.before, variable);
      if (tree object = value_initialized_by(last_store, own))
        keep_zeros(statement.before, object);
      if (!is_gimple_assign(own) || !is_gimple_reg(gimple_assign_lhs(own)))
        last_store = gimple_clobber_p(own) ? nullptr : own;
    }
    return followed_;
  }

private:
  // Returns the flag that is set while the variable is not alive, or null if it is not followed.
  tree follow(tree variable) {
    if (!is_local(variable) || is_gimple_reg(variable) ||
        size_of_variable(variable) > largest_followed ||
        (DECL_ARTIFICIAL(variable) && !TREE_ADDRESSABLE(variable)))
      return NULL_TREE;
    tree &flag = flags_[variable];
    if (!flag) {
      followed_.insert(variable);
      body_.entry.write(flag = new_volatile(unsigned_char_type_node), 1);
      const auto [start, size] = extent_of_variable(variable);
      body_.exit.call(RUN_TIME(check_local_freed), start, size);
    }
    return flag;
  }

  void follow_parameter(tree parameter) {
    if (!TREE_ADDRESSABLE(parameter) || !size_of_variable(parameter) ||
        !followed_.insert(parameter).second)
      return;
    const auto [start, size] = extent_of_variable(parameter);
    body_.entry.call(RUN_TIME(check_allocated), start, size);
    body_.exit.call(RUN_TIME(check_local_freed), start, size);
  }

  void begin(Code &code, tree variable) {
    if (TREE_CODE(variable) == PARM_DECL)
      follow_parameter(variable);
    tree flag = follow(variable);
    if (!flag)
      return;
    Code first_use;
    const auto [start, size] = extent_of_variable(variable);
    first_use.call(RUN_TIME(check_local_begins), start, size,
                   site_at(DECL_SOURCE_LOCATION(variable)));
    first_use.write(flag, 0);
    code.add_if(code.read(flag), first_use);
  }

  // Without the mark, no other variable gets the dead one's memory.
  void end(Statement &statement, tree variable) {
    tree flag = follow(variable);
    if (!flag)
      return;
    const auto [start, size] = extent_of_variable(variable);
    statement.before.call(RUN_TIME(check_local_ends), start, size,
                          site_at(DECL_SOURCE_LOCATION(variable)));
    statement.before.write(flag, 1);
    statement.removed = true;
  }

  void forget_object(Statement &statement) {
    Code &code = statement.before;
    tree object = gimple_assign_lhs(statement.gimple_statement), variable = variable_of(object);
    statement.removed = true;
    if (variable && !is_global_var(variable) && !follow(variable))
      return;
    if (variable)
      begin(code, variable);
    const auto [start, size] = extent_of(code, object);
    if (tree_to_uhwi(size) <= largest_followed)
      code.call(RUN_TIME(check_constructed), start, size, site_at(statement.where));
  }

  // The constructors of its members would forget them, though the program may rely on them.
  static void keep_zeros(Code &code, tree object) {
    const auto [start, size] = extent_of(code, object);
    code.call(RUN_TIME(check_value_initialized), start, size);
  }

  Body &body_;
  std::map<tree, tree> flags_;
  std::set<tree> followed_;
};

// A variable that is in no memory has its state in a volatile one, which longjmp leaves alone.
class RegisterLocals {
public:
  explicit RegisterLocals(Body &body) : body_(body) {
    for (const Statement &statement : body.statements)
      has_setjmp_ |= is_setjmp(statement.gimple_statement);
    std::set<tree> seen;
    for (const Statement &statement : body.statements)
      for (tree variable : variables_in(statement.gimple_statement))
        if (is_named_register(variable) && seen.insert(variable).second)
          follow(variable, statement);
  }

  void check() {
    for (Statement &statement : body_.statements) {
      gimple *own = statement.gimple_statement;
      for (tree variable : declared_by(own))
        set(statement.after, variable, UNWRITTEN);
      for (tree variable : registers_read_by(own))
        if (states_.count(variable) && needs_value(own, variable))
          check_read(statement, variable);
      if (is_setjmp(own))
        follow_setjmp(statement);
      for (tree result : results_of(own))
        set(statement.after, result, CHANGED);
    }
  }

private:
  // CHANGED is since the latest setjmp.
  enum State { UNWRITTEN, KEPT, CHANGED, INDETERMINATE };

  static bool initializes(const Statement &statement, tree variable) {
    return gimple_get_lhs(statement.gimple_statement) == variable &&
           LOCATION_LINE(statement.where) == LOCATION_LINE(DECL_SOURCE_LOCATION(variable)) &&
           variables_in(statement.gimple_statement).size() >
               registers_read_by(statement.gimple_statement).size();
  }

  // `int x = x` is how programs silence a warning. Folding turns `a || b` into `a | b`. Assembly
  // may only want a register, and vectors are filled in part by part.
  static bool needs_value(gimple *statement, tree variable) {
    tree type = TREE_TYPE(variable);
    if (is_a<gasm *>(statement) || VECTOR_TYPE_P(type) || TREE_CODE(type) == COMPLEX_TYPE)
      return false;
    if (!is_gimple_assign(statement))
      return true;
    const bool is_own_result = gimple_assign_lhs(statement) == variable;
    if (gimple_assign_rhs_code(statement) == BIT_IOR_EXPR)
      return is_own_result;
    return !is_own_result || !gimple_assign_single_p(statement) ||
           gimple_assign_rhs1(statement) != variable;
  }

  void follow(tree variable, const Statement &first_use) {
    const bool is_parameter = TREE_CODE(variable) == PARM_DECL;
    if (!has_setjmp_ && (is_parameter || initializes(first_use, variable)))
      return;
    order_.push_back(states_[variable] = new_volatile(unsigned_char_type_node));
    set(body_.entry, variable, is_parameter ? KEPT : UNWRITTEN);
  }

  void set(Code &code, tree variable, State state) {
    if (const auto found = states_.find(variable); found != states_.end())
      code.write(found->second, int(state));
  }

  void check_read(Statement &statement, tree variable) {
    Code &code = statement.before;
    tree state = code.read(states_[variable]);
    const std::string name = quoted_name(variable, "a local");
    Code unwritten, indeterminate;
    unwritten.check(1, PROMISE(INITIALIZED), statement.where,
                    name + " is read before it is written");
    code.add_if(code.compare(EQ_EXPR, state, int(UNWRITTEN)), unwritten);
    if (!has_setjmp_)
      return;
    indeterminate.check(1, PROMISE(SETJMP), statement.where,
                        name + " is not volatile, changed after setjmp, and is read after longjmp");
    code.add_if(code.compare(EQ_EXPR, state, int(INDETERMINATE)), indeterminate);
  }

  void follow_setjmp(Statement &statement) {
    gimple *call = statement.gimple_statement;
    if (!gimple_call_lhs(call))
      gimple_call_set_lhs(call, new_temporary(gimple_call_return_type(as_a<gcall *>(call))));
    Code &code = statement.after;
    tree has_jumped = code.compare(NE_EXPR, code.read(gimple_call_lhs(call)), 0);
    for (tree state : order_) {
      Code changed, jumped;
      changed.write(state, int(KEPT));
      jumped.write(state, int(INDETERMINATE));
      changed.add_if(has_jumped, jumped);
      code.add_if(code.compare(EQ_EXPR, code.read(state), int(CHANGED)), changed);
    }
  }

  Body &body_;
  bool has_setjmp_ = false;
  std::map<tree, tree> states_;
  // The states in an order that does not depend on addresses.
  std::vector<tree> order_;
};

// Returns the variables that are named on the withdrawn lines, or declared there.
std::vector<tree> variables_at(const Body &body, const Withdrawn &withdrawn, Promise promise) {
  std::vector<tree> found;
  for (const Statement &statement : body.statements)
    for (tree variable : variables_in(statement.gimple_statement))
      if (!gimple_clobber_p(statement.gimple_statement) && !DECL_ARTIFICIAL(variable) &&
          std::find(found.begin(), found.end(), variable) == found.end() &&
          (withdrawn.at(promise, statement.where) ||
           withdrawn.at(promise, DECL_SOURCE_LOCATION(variable))))
        found.push_back(variable);
  return found;
}

void write_zero(Code &code, tree variable) {
  tree type = TREE_TYPE(variable);
  code.add(gimple_build_assign(variable, is_gimple_reg_type(type)
                                             ? build_zero_cst(type)
                                             : build_constructor(type, nullptr)));
}

// The function's entry is for a jump into the variable's block.
void zero_locals(Body &body, const Withdrawn &withdrawn) {
  std::set<tree> zeroed;
  for (tree variable : variables_at(body, withdrawn, PROMISE(INITIALIZED))) {
    if (!is_local(variable))
      continue;
    zeroed.insert(variable);
    write_zero(body.entry, variable);
  }
  for (Statement &statement : body.statements) {
    for (tree variable : declared_by(statement.gimple_statement))
      if (zeroed.count(variable))
        write_zero(statement.after, variable);
    statement.removed |= forgets_object(statement.gimple_statement) &&
                         (withdrawn.at(PROMISE(INITIALIZED), statement.where) ||
                          zeroed.count(variable_of(gimple_assign_lhs(statement.gimple_statement))));
  }
}

void keep_across_setjmp(Body &body, tree variable) {
  tree copy = new_volatile(TREE_TYPE(variable));
  if (TREE_CODE(variable) == PARM_DECL)
    body.entry.write(copy, variable);
  for (Statement &statement : body.statements) {
    const std::vector<tree> results = results_of(statement.gimple_statement);
    if (std::find(results.begin(), results.end(), variable) != results.end())
      statement.after.write(copy, variable);
    else if (is_setjmp(statement.gimple_statement))
      statement.after.write(variable, statement.after.read(copy));
  }
}

bool frees(const gimple *statement) {
  tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
  return callee && (fndecl_built_in_p(callee, BUILT_IN_FREE) || DECL_IS_OPERATOR_DELETE_P(callee));
}

// Once its address has escaped, the stores to a variable are made although it is about to end.
void prolong_life(Statement &mark, tree variable) {
  mark.removed = true;
  if (TREE_ADDRESSABLE(variable))
    mark.before.expose(address_of(variable));
}

// A sighting that names no declaration could be of any memory that its function gives up.
void prolong_lives(Body &body, const Withdrawn &withdrawn) {
  const bool of_all =
      std::any_of(body.statements.begin(), body.statements.end(), [&](const Statement &each) {
        return withdrawn.alone_at(PROMISE(LIFETIME), each.where);
      });
  const auto is_withdrawn = [&](location_t where) {
    return of_all || withdrawn.at(PROMISE(LIFETIME), where);
  };
  for (Statement &statement : body.statements) {
    gimple *end = statement.gimple_statement;
    tree variable = ends_storage(end) ? gimple_assign_lhs(end) : NULL_TREE;
    if (variable && DECL_P(variable) && is_withdrawn(DECL_SOURCE_LOCATION(variable)))
      prolong_life(statement, variable);
    else if (frees(end) && is_withdrawn(statement.where))
      conceal_callee(statement);
  }
}

} // namespace

std::set<tree> check_locals(Body &body) {
  if (!body.is_in_one_frame() || cfun->has_nonlocal_label)
    return {};
  RegisterLocals(body).check();
  return MemoryLocals(body).check();
}

void withdraw_locals(Body &body, const Withdrawn &withdrawn) {
  prolong_lives(body, withdrawn);
  if (!body.is_in_one_frame())
    return;
  zero_locals(body, withdrawn);
  for (tree variable : variables_at(body, withdrawn, PROMISE(SETJMP)))
    if (is_named_register(variable))
      keep_across_setjmp(body, variable);
}

} // namespace bisect_gcc
