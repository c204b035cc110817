(** Match2 (Theorem 6) and Match3 (Theorem 18) of Sanford, Hsu and Telgarsky. *)
From Attest Require Export Spec.Precision.
Open Scope R_scope.

Inductive temperature := default_c | given_c (c : Q).

Definition temperature_value (N M : Z) (c : temperature) : R :=
  match c with default_c => IZR M * IZR M * ln (6 * IZR N) | given_c c => Q2R c end.

(** [x] is a list of [N] tokens, each from 1 to [M]. *)
Definition is_input (N M : Z) (x : list Z) : Prop :=
  Z.of_nat (length x) = N /\ forall a, In a x -> (1 <= a <= M)%Z.

Inductive slot := Token (a : Z) | Blank.
Definition slots (x : list Z) : list slot := map Token x ++ [Blank].
Definition token_flag (j : slot) : R := match j with Token _ => 1 | Blank => 0 end.

Definition stored_cos (M : Z) (F : nat) (a : Z) : R := store F (cos (2 * PI * (IZR a / IZR M))).
Definition stored_sin (M : Z) (F : nat) (a : Z) : R := store F (sin (2 * PI * (IZR a / IZR M))).

(** The softmax mean in a row that holds token [a] of input [x], from the stored c, cosines and
    sines. Rounding keeps 0, 1 and -1, and commutes with negation. *)
Definition match2_attention (c : R) (C S : Z -> R) (x : list Z) (a : Z) : R :=
  let query := [c * C a; c * S a; c] in
  let key j := match j with Token b => [C b; - S b; -1] | Blank => [0; 0; 0] end in
  softmax_mean (fun j => dot query (key j)) token_flag (slots x).

Definition match3_attention (c : R) (C S : Z -> R) (x : list Z) (a : Z) : R :=
  let query := [c * C a; - c * C a; - c * S a; - c * S a; c] in
  let key1 j := match j with Token b => [C b; S b; C b; S b; 0] | Blank => [0; 0; 0; 0; 1] end in
  let key2 k := match k with Token b => [C b; S b; S b; C b; 0] | Blank => [0; 0; 0; 0; 1] end in
  softmax_mean
    (fun '(j, k) => dot query (map (fun '(u, v) => u * v) (combine (key1 j) (key2 k))))
    (fun '(j, k) => token_flag j * token_flag k)
    (list_prod (slots x) (slots x)).

(** The head's output is stored, passed through clamp(6z - 1, 0, 1), and stored again. *)
Definition match_output (F : nat) (z : R) : R := store F (Rmin (Rmax (6 * store F z - 1) 0) 1).

Definition answers (output : R) (question : Prop) : Prop :=
  (question -> output = 1) /\ (~ question -> output = 0).

Definition matching (attention : R -> (Z -> R) -> (Z -> R) -> list Z -> Z -> R)
    (has_match : list Z -> Z -> Prop) (N M : Z) (c : temperature) : claim :=
  let c F := store F (temperature_value N M c) in
  let mean F := attention (c F) (stored_cos M F) (stored_sin M F) in
  {| holds_at F := forall x a, is_input N M x -> In a x ->
       answers (match_output F (mean F x a)) (has_match x a);
     stored_at F v :=
       In v [0; 1; -1; c F; - c F] \/
       exists x a, is_input N M x /\ In a x /\
         In v [stored_cos M F a; stored_sin M F a;
               store F (mean F x a); match_output F (mean F x a)] |}.

Definition has_pair (M : Z) (x : list Z) (a : Z) : Prop :=
  exists b, In b x /\ ((a + b) mod M = 0)%Z.
Definition has_triple (M : Z) (x : list Z) (a : Z) : Prop :=
  exists b d, In b x /\ In d x /\ ((a + b + d) mod M = 0)%Z.

Definition match2 (N M : Z) : temperature -> claim := matching match2_attention (has_pair M) N M.
Definition match3 (N M : Z) : temperature -> claim := matching match3_attention (has_triple M) N M.
