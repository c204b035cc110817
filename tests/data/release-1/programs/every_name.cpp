// Uses every released name but those marked internal. It prints nothing that may be reworded.
#include "every_name/bounds.hpp"
#include "every_name/models.hpp"
#include "every_name/numbers.hpp"
#include "every_name/questions.hpp"

int main() {
  user::numbers();
  user::formats();
  user::expressions();
  user::aggregates();
  user::evaluations();
  user::checks();
  user::searches();
  user::files_and_proofs();
  user::bounds();
  user::attacks();
}
