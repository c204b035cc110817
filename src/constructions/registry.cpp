#include "constructions/recipe.hpp"
#include "numeric/spelling.hpp"

namespace attest {

const std::vector<Recipe>& recipes() {
  static const std::vector<Recipe> kRecipes{match2_recipe(),          match3_recipe(),
                                            qsa_rip_recipe(),         qsa_cyclic_recipe(),
                                            match3_bigram_recipe(),   match3_local_recipe(),
                                            match3_deep_recipe(),     match3_restricted_recipe(),
                                            directed_cycle3_recipe(), cycle5_recipe(),
                                            hybrid_lookup_recipe(),   selective_copy_recipe(),
                                            decode_recall_recipe()};
  return kRecipes;
}

std::vector<std::string> construction_names() {
  std::vector<std::string> names;
  for (const Recipe& recipe : recipes()) names.push_back(recipe.name);
  return names;
}

const Recipe& recipe_named(std::string_view name) {
  return recipes()[choose("construction", name, construction_names())];
}

Construction build(std::string_view name, const NamedValues& parameters, const Options& options) {
  const Recipe& recipe = recipe_named(name);
  const Arguments arguments(recipe.parameters, parameters, options);
  Built built = recipe.build(arguments);
  return {recipe.name, std::move(built.subject), arguments.values(), std::move(built.facts),
          recipe.promised_shape};
}

}  // namespace attest
