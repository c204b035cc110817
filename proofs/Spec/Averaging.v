(** Sparse averaging (Theorems 2 and 3 of Sanford, Hsu and Telgarsky). *)
From Flocq Require Import Core.
From Attest Require Export Spec.Precision.
Open Scope R_scope.

(** Every way to choose [size] members of [l], each in the order of [l]. *)
Fixpoint subsets (size : nat) (l : list Z) : list (list Z) :=
  match size, l with
  | O, _ => [[]]
  | _, [] => []
  | S fewer, a :: l => map (cons a) (subsets fewer l) ++ subsets size l
  end.

Definition norm (dimension : nat) (v : nat -> R) : R :=
  sqrt (sum (fun k => v k * v k) (seq 0 dimension)).

(** Attention with these scores averages the data at [y], for all data in any unit ball. *)
Definition averages (N : Z) (eps : R) (score : Z -> R) (y : list Z) : Prop :=
  forall dimension (z : Z -> nat -> R), (forall j, norm dimension (z j) <= 1) ->
    norm dimension (fun k =>
      softmax_mean score (fun j => z j k) (range N) -
        sum (fun j => z j k) y / INR (length y)) <= eps.

(** The keys, the queries and 1 are stored. The output is not. *)
Definition averaging (N : Z) (q : nat) (eps : Q) (key : Z -> list Q)
    (is_query : list Z -> list R -> Prop) : claim :=
  let stored_key F j := map (store F) (map Q2R (key j)) in
  {| holds_at F := forall y, In y (subsets q (range N)) ->
       (exists query, is_query y query) /\
       forall query, is_query y query ->
         averages N (Q2R eps) (fun j => dot (map (store F) query) (stored_key F j)) y;
     stored_at F v :=
       v = 1 \/ (exists j, In j (range N) /\ In v (stored_key F j)) \/
       exists y query, In y (subsets q (range N)) /\ is_query y query /\
                       In v (map (store F) query) |}.

(** * Keys on the moment curve *)

(** The coefficients of (t - s) * p(t), lowest power first. *)
Definition times_root (s : Z) (p : list Z) : list Z :=
  map (fun '(lower, same) => lower - s * same)%Z (combine (0%Z :: p) (p ++ [0%Z])).

(** The coefficients of -alpha * product over s in y of (t - s)^2. *)
Definition vanishing_polynomial (alpha : Z) (y : list Z) : list Z :=
  fold_right (fun s p => times_root s (times_root s p)) [(- alpha)%Z] y.

Definition powers (q : nat) (j : Z) : list Q :=
  map (fun k => inject_Z (j ^ Z.of_nat k)) (seq 0 (2 * q + 1)).

Definition qsa_cyclic (N : Z) (q : nat) (eps : Q) : claim :=
  let alpha := Zceil (ln (2 * IZR N / Q2R eps)) in
  averaging N q eps (powers q) (fun y query => query = map IZR (vanishing_polynomial alpha y)).

(** * Keys as data, one a position *)

Definition key_count (keys : list (list Q)) : Z := Z.of_nat (length keys).
Definition key_at (keys : list (list Q)) (j : Z) : list Q := nth (Z.to_nat (j - 1)) keys [].

Definition rip_alpha (keys : list (list Q)) (eps : Q) : R :=
  IZR (Zceil (2 * ln (4 * IZR (key_count keys) / Q2R eps))).

Definition is_dual (keys : list (list Q)) (y : list Z) (w : list R) : Prop :=
  length w = length (hd [] keys) /\ forall s, In s y -> dot (map Q2R (key_at keys s)) w = 1.

(** The query is alpha times the shortest vector whose product with each key of [y] is 1. *)
Definition qsa_rip (keys : list (list Q)) (q : nat) (eps : Q) : claim :=
  averaging (key_count keys) q eps (key_at keys) (fun y query =>
    exists w, is_dual keys y w /\
      (forall other, is_dual keys y other -> dot w w <= dot other other) /\
              query = map (Rmult (rip_alpha keys eps)) w).

(** The query is alpha times the vector listed for [y], such as a linear program's solution. *)
Definition qsa_rip_with (keys : list (list Q)) (q : nat) (eps : Q) duals : claim :=
  averaging (key_count keys) q eps (key_at keys) (fun y query =>
    exists w, listed duals y = Some w /\ query = map (Rmult (rip_alpha keys eps)) (map Q2R w)).

(** Any unit: the query is the vector listed for [y]. *)
Definition averaging_unit (keys : list (list Q)) (q : nat) (eps : Q) queries : claim :=
  averaging (key_count keys) q eps (key_at keys) (fun y query =>
    exists w, listed queries y = Some w /\ query = map Q2R w).
