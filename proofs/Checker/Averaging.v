(** Sparse averaging, subset by subset: the worst error is the sum of |weight - target|. *)
From Attest Require Export Spec.Averaging Checker.ExpSum.
From Attest Require Import Checker.Memo.
Open Scope Q_scope.

Definition indicator (i j : Z) : Q := if (i =? j)%Z then 1 else 0.
Definition target (y : list Z) (j : Z) : Q :=
  sum_q (indicator j) y / inject_Z (Z.of_nat (length y)).

Section Subsets.
  Context (w : workspace) (N : Z) (eps : Q).

  (** The sign of weight - target at position [j]; 0 if it is not known. *)
  Definition direction (score : Z -> Q) (y : list Z) (j : Z) : Q :=
    let t := target y j in
    if is_zero t then 1
    else match exp_sum_sign w (fun i => indicator j i - t) score (range N) with
         | Some Lt => -1
         | Some _ => 1
         | None => 0
         end.

  (** How the worst error compares with eps. *)
  Definition compare_error (score : Z -> Q) (y : list Z) : option comparison :=
    let sign := cached (direction score y) in
    if all (fun j => negb (is_zero (sign j))) (range N) then
      let allowance := Qred (sum_q (fun j => sign j * target y j) (range N) + eps) in
      exp_sum_sign w (fun j => sign j - allowance) score (range N)
    else None.
End Subsets.

Section Units.
  Context (N : Z) (q : nat) (eps : Q) (key : Z -> list Q)
          (query_rule : workspace -> list Z -> option (list Q)) (bits : positive) (F : nat).

  Definition stored_keys : Z -> list Q := cached (fun j => map (store_q F) (key j)).

  Definition judge_subset w (keys : Z -> list Q) (y : list Z) (exact_query : list Q) :=
    let query := map (store_q F) exact_query in
    (query, compare_error w N eps (cached (fun j => dot_q query (keys j))) y).

  Definition measure_averaging : option nat :=
    let w := working_bits bits in
    let keys := stored_keys in
    let query_of := query_rule w in
    if (1 <=? q)%nat &&& (Z.of_nat q <=? N)%Z then
      most_bits (fun y =>
          let? exact_query := query_of y in
          match judge_subset w keys y exact_query with
          | (query, Some (Lt | Eq)) => Some (integer_bits query)
          | _ => None
          end)
        (subsets q (range N)) (integer_bits (1 :: flat_map keys (range N)))
    else None.

  (** A witness is a subset. *)
  Definition refute_averaging (y : list Z) : bool :=
    let w := working_bits bits in
    (1 <=? N)%Z &&&
    if in_dec (list_eq_dec Z.eq_dec) y (subsets q (range N)) then
      match query_rule w y with
      | Some query =>
          match snd (judge_subset w stored_keys y query) with Some Gt => true | _ => false end
      | None => false
      end
    else false.
End Units.

(** The ceiling of factor * ln x. *)
Definition ceiling_of_log (w : workspace) (factor : Z) (x : Q) : option Z :=
  let? n := round_down w (multiply w (Exact (- factor # 1)) (logarithm w (Exact x))) in
    Some (- n)%Z.

Definition cyclic_rule (N : Z) (eps : Q) (w : workspace) : list Z -> option (list Q) :=
  let alpha := ceiling_of_log w 1 (2 * inject_Z N / eps) in
  fun y => let? alpha := alpha in Some (map inject_Z (vanishing_polynomial alpha y)).

Definition scaled_rule (keys : list (list Q)) (eps : Q) (dual : list Z -> option (list Q))
    (w : workspace) : list Z -> option (list Q) :=
  let alpha := ceiling_of_log w 2 (4 * inject_Z (key_count keys) / eps) in
  fun y => let? alpha := alpha in let? v := dual y in Some (map (Qmult (inject_Z alpha)) v).

(** u + k * v, where the shorter is padded with zeros. *)
Fixpoint add_multiple (k : Q) (v u : list Q) : list Q :=
  match v with
  | [] => u
  | b :: v => add_q (hd 0 u) (k * b) :: add_multiple k v (tl u)
  end.

(** Gaussian elimination on rows (coefficients, right side). Its answer is checked, not trusted. *)
Fixpoint solve (unknowns : nat) (rows : list (list Q * Q)) : list Q :=
  match unknowns, rows with
  | S fewer, (pivot :: rest, right_side) :: rows =>
      let eliminate row :=
        let k := Qred (- hd 0 (fst row) / pivot) in
        (add_multiple k rest (tl (fst row)), add_q (snd row) (k * right_side)) in
      let others := solve fewer (map eliminate rows) in
      Qred ((right_side - dot_q rest others) / pivot) :: others
  | _, _ => []
  end.

Definition over_one_denominator (l : list Q) : list Q :=
  let d := fold_right (fun q => Z.lcm (Zpos (Qden q))) 1%Z l in
  map (fun q => Qnum q * (d / Zpos (Qden q)) # Z.to_pos d) l.

Definition combination (terms : list (Q * list Q)) : list Q :=
  fold_right (fun term => add_multiple (fst term) (snd term)) [] terms.

(** A dual that is a combination of the subset's keys is the shortest. *)
Definition least_norm_dual (keys : list (list Q)) (y : list Z) : option (list Q) :=
  let rows := map (key_at keys) y in
  let factors := solve (length y) (map (fun u => (map (dot_q u) rows, 1)) rows) in
  let v := combination (combine (over_one_denominator factors) rows) in
  if (length v =? length (hd [] keys))%nat &&& all (fun u => Qeq_bool (dot_q u v) 1) rows
  then Some v else None.
