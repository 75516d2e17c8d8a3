#include "gdb/shadow/cpp_scopes.h"

#include <unordered_map>

#include "gdb/shadow/cpp_name.h"

namespace margay::gdb::shadow {
namespace {

constexpr std::string_view kBasePrefix = "__b_";  // Followed by the base's mangled type.

bool is_mangled(std::string_view name) { return name.starts_with("_Z"); }

// nvcc wraps what is static in a namespace of its own, which our demangling leaves out.
bool is_internal(std::string_view symbol) {
  const size_t outermost = symbol.find_first_not_of("NK0123456789", 2);
  return is_mangled(symbol) && outermost != symbol.npos &&
         symbol.substr(outermost).starts_with("_INTERNAL_");
}

class Restorer {
 public:
  Restorer(Die& unit, DieTree& tree) : unit_(unit), tree_(tree) {}

  void run() {
    const std::vector<Die*> dies = unit_.subtree();
    for (Die* die : dies) demangle_name(*die);
    for (Die* die : dies) {
      if (die->tag == DW_TAG_member) restore_base(*die);
      if (die->tag == DW_TAG_subprogram) study_function(*die);
    }
    for (Die* die : dies) {
      if (is_class(die) && die->parent == &unit_) scopes_.emplace(name_of(*die).text(), die);
    }

    std::vector<DieTree::Move> moves;
    for (Die* die : dies) {
      if (!names_.contains(die)) continue;
      // Some versions put an enumeration in the function that first uses it.
      const bool is_misplaced = die->tag == DW_TAG_enumeration_type && !names_[die].is_local;
      if (die->parent != &unit_ && !is_misplaced) continue;
      Die& scope = scope_named(names_[die].scopes);
      if (die->tag == DW_TAG_subprogram && is_class(&scope)) {
        declare_method(*die, scope);
      } else {
        moves.push_back({die, &scope});
      }
    }
    DieTree::move(moves);
  }

 private:
  QualifiedName name_of(Die& die) const {
    const auto known = names_.find(&die);
    return known != names_.end() ? known->second : QualifiedName{.leaf = std::string(die.name())};
  }

  void rename(Die& die, QualifiedName name) {
    die.set(DW_AT_name, name.leaf);
    names_[&die] = std::move(name);
  }

  void demangle_name(Die& die) {
    // gdb would show a variable by its linkage name, which for a static local names the function.
    if (die.tag == DW_TAG_variable) die.erase(DW_AT_linkage_name);
    if (!is_mangled(die.name()) || die.tag == DW_TAG_subprogram) return;

    const QualifiedName name = signature_of(std::string(die.name())).name;
    if (die.tag == DW_TAG_enumerator && !name.scopes.empty() &&
        name.scopes.back() == die.parent->name()) {
      die.parent->set(DW_AT_enum_class, Flag{});
    }
    rename(die, name);
  }

  // A class's own entry has no scopes, and template arguments without theirs.
  void learn(Die* type, QualifiedName name) {
    type = pointed_type(type);
    if (!is_class(type) || names_.contains(type) || name.is_local) return;
    if (without_arguments(type->name()) == without_arguments(name.leaf)) {
      rename(*type, std::move(name));
    }
  }

  void restore_base(Die& member) {
    if (!member.name().starts_with(kBasePrefix) || !is_class(plain_type(member.type()))) return;

    // As the parameter of a made-up function, a mangled type can be demangled.
    const Signature made_up =
        signature_of("_Z1f" + std::string(member.name().substr(kBasePrefix.size())));
    if (made_up.parameters.size() == 1) learn(member.type(), named_type_in(made_up.parameters[0]));
    member.tag = DW_TAG_inheritance;
    member.erase(DW_AT_name);
    member.set(DW_AT_accessibility, u64{DW_ACCESS_public});
  }

  void study_function(Die& function) {
    const auto* symbol = function.find<std::string>(DW_AT_linkage_name);
    if (!symbol) return;
    const Signature signature = signature_of(*symbol);
    const QualifiedName& name = names_[&function] = signature.name;
    if (is_mangled(function.name())) function.set(DW_AT_name, name.leaf);
    // Without it gdb makes the name from the entries, and so leaves out nvcc's namespace.
    if (is_internal(*symbol)) function.erase(DW_AT_linkage_name);

    std::vector<Die*> parameters = parameters_of(function);
    if (!parameters.empty() && parameters.front()->name() == "this") {
      parameters.front()->set(DW_AT_artificial, Flag{});
      if (!name.scopes.empty()) {
        learn(parameters.front()->type(),
              {{name.scopes.begin(), name.scopes.end() - 1}, name.scopes.back()});
      }
      parameters.erase(parameters.begin());
    }
    if (parameters.size() != signature.parameters.size()) return;
    for (size_t index = 0; index < parameters.size(); ++index) {
      learn(parameters[index]->type(), named_type_in(signature.parameters[index]));
    }
  }

  // A scope that is no known class is taken for a namespace.
  Die& scope_named(const std::vector<std::string>& path) {
    Die* scope = &unit_;
    std::string text;
    for (const std::string& part : path) {
      text += (text.empty() ? "" : "::") + part;
      Die*& known = scopes_[text];
      if (!known) {
        known = &tree_.add(scope, DW_TAG_namespace);
        if (part != kAnonymousNamespace) known->set(DW_AT_name, part);
      }
      scope = known;
    }
    return *scope;
  }

  void declare_method(Die& definition, Die& owner) {
    Die& declaration = tree_.add(&owner, DW_TAG_subprogram, {{DW_AT_declaration, Flag{}}});
    for (const u32 attribute : {DW_AT_name, DW_AT_linkage_name, DW_AT_type, DW_AT_external}) {
      if (const Die::Value* value = definition.value_of(attribute)) {
        declaration.set(attribute, *value);
      }
    }
    for (const Die* parameter : parameters_of(definition)) {
      Die& copy = tree_.add(&declaration, DW_TAG_formal_parameter);
      if (Die* type = parameter->type()) copy.set(DW_AT_type, type);
      if (parameter->value_of(DW_AT_artificial)) copy.set(DW_AT_artificial, Flag{});
    }
    definition.set(DW_AT_specification, &declaration);
  }

  Die& unit_;
  DieTree& tree_;
  std::unordered_map<Die*, QualifiedName> names_;
  std::unordered_map<std::string, Die*> scopes_;  // Classes and namespaces, by qualified name.
};

}  // namespace

void restore_cpp(Die& unit, DieTree& tree) { Restorer(unit, tree).run(); }

}  // namespace margay::gdb::shadow
