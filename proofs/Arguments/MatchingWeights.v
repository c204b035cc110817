(** A row of Match2 or Match3 as a contest of weights: the cells of tokens against the blank's. *)
From Attest Require Export Spec.Matching Arguments.Circle.
Open Scope R_scope.

(** The mean, where the cells of value 1 weigh [ones] and the others [zeros]. *)
Definition share (ones zeros : R) : R := ones / (ones + zeros).

Lemma share_monotone a b y z : 0 <= a <= b -> 0 < z <= y -> share a y <= share b z.
Proof.
  intros Ones Zeros. unfold share. apply Rmult_le_reg_r with ((a + y) * (b + z)); [nra|].
  field_simplify; nra.
Qed.

Lemma match_output_monotone F y z : y <= z -> match_output F y <= match_output F z.
Proof.
  intros H%(store_monotone F). apply store_monotone, Rle_min_compat_r, Rle_max_compat_r. lra.
Qed.

Lemma match_output_bounds F z : 0 <= match_output F z <= 1.
Proof. apply store_between. unfold Rmin, Rmax. repeat destruct Rle_dec; lra. Qed.

Lemma exp_sum_nonnegative {A} (score : A -> R) l : 0 <= sum (fun a => exp (score a)) l.
Proof. apply sum_nonnegative. intros. apply Rlt_le, exp_pos. Qed.

Lemma softmax_mean_bounds {A} (score value : A -> R) cells :
  (forall c, 0 <= value c <= 1) -> 0 <= softmax_mean score value cells <= 1.
Proof.
  intros V. unfold softmax_mean. set (top := sum _ _). set (total := sum _ _).
  assert (0 <= top <= total).
  { split; [apply sum_nonnegative; intros c|apply sum_le; intros c _];
      generalize (V c), (exp_pos (score c)); nra. }
  destruct (Req_dec total 0); [replace top with 0; lra|].
  assert (0 < / total) by (apply Rinv_0_lt_compat; lra).
  assert (total * / total = 1) by (field; lra). nra.
Qed.

Lemma match2_attention_bounds c C S x a : 0 <= match2_attention c C S x a <= 1.
Proof. apply softmax_mean_bounds. intros []; simpl; lra. Qed.

Lemma match3_attention_bounds c C S x a : 0 <= match3_attention c C S x a <= 1.
Proof. apply softmax_mean_bounds. intros [[] []]; simpl; lra. Qed.

Lemma one_term_below_sum {A} (f : A -> R) l a : (forall b, 0 <= f b) -> In a l -> f a <= sum f l.
Proof.
  intros Positive (front & back & ->)%in_split. rewrite sum_app. simpl.
  generalize (sum_nonnegative f front Positive), (sum_nonnegative f back Positive). lra.
Qed.

Lemma one_exp_below_sum {A} (score : A -> R) l a :
  In a l -> exp (score a) <= sum (fun b => exp (score b)) l.
Proof. apply (one_term_below_sum (fun b => exp (score b))). intros. apply Rlt_le, exp_pos. Qed.

Lemma sum_of_input_at_most {N M x} f top :
  is_input N M x -> (forall b, In b x -> f b <= top) -> sum f x <= IZR N * top.
Proof. intros [<- _] Each. rewrite <- sum_constant. now apply sum_le. Qed.

Lemma input_sizes {N M x a} : is_input N M x -> In a x -> (1 <= N /\ 1 <= M)%Z.
Proof.
  intros [<- Tokens] A. specialize (Tokens a A). destruct x; [easy|]. cbn [length]. lia.
Qed.

Definition pair_weight c C S (x : list Z) (a : Z) : R :=
  sum (fun b => exp (c * (pair_cosine C S a b - 1))) x.

Lemma match2_as_share c C S x a : match2_attention c C S x a = share (pair_weight c C S x a) 1.
Proof.
  unfold match2_attention, softmax_mean, slots, share. rewrite !sum_app, !sum_map.
  cbn [sum fold_right token_flag dot]. rewrite !Rmult_0_r, !Rmult_0_l, !Rplus_0_r, exp_0.
  f_equal; [|f_equal]; apply sum_ext; intros b _; rewrite ?Rmult_1_l; f_equal;
    unfold pair_cosine; ring.
Qed.

Lemma sum_pairs {A B} (f : A * B -> R) l m :
  sum f (list_prod l m) = sum (fun a => sum (fun b => f (a, b)) m) l.
Proof. induction l; simpl; [easy|]. now rewrite sum_app, sum_map, IHl. Qed.

(** Splits a sum over all cells by whether each of the two keys is the blank. *)
Lemma sum_cells (f : slot * slot -> R) (tokens : Z -> Z -> R) mixed x :
  (forall b d, In b x -> In d x -> f (Token b, Token d) = tokens b d) ->
  (forall b, f (Token b, Blank) = mixed) -> (forall d, f (Blank, Token d) = mixed) ->
  sum f (list_prod (slots x) (slots x)) =
  sum (fun b => sum (tokens b) x) x + 2 * IZR (Z.of_nat (length x)) * mixed + f (Blank, Blank).
Proof.
  intros Both First Second. unfold slots. rewrite sum_pairs, sum_app, sum_map.
  rewrite (sum_ext _ (fun b => sum (tokens b) x + mixed)).
  - cbn [sum fold_right]. rewrite sum_plus, sum_app, sum_map.
    rewrite (sum_ext (fun d => f (Blank, Token d)) (fun _ => mixed)), !sum_constant by auto.
    simpl. lra.
  - intros b B. rewrite sum_app, sum_map. simpl. rewrite First, Rplus_0_r. f_equal.
    apply sum_ext. auto.
Qed.

(** Match3's weights are divided by e^c, so that the cell of two blanks weighs 1. *)
Definition triple_weight c C S (x : list Z) (a : Z) : R :=
  sum (fun b => sum (fun d => exp (c * (triple_cosine C S a b d - 1))) x) x.

Lemma triple_weight_nonnegative c C S x a : 0 <= triple_weight c C S x a.
Proof. apply sum_nonnegative. intros b. apply exp_sum_nonnegative. Qed.

Lemma match3_as_share {N M x} c C S a : is_input N M x ->
  match3_attention c C S x a = share (triple_weight c C S x a) (1 + 2 * IZR N * exp (- c)).
Proof.
  intros [Length _]. unfold match3_attention, softmax_mean, share.
  set (tokens := fun b d => exp c * exp (c * (triple_cosine C S a b d - 1))).
  assert (Scaled : sum (fun b => sum (tokens b) x) x = exp c * triple_weight c C S x a).
  { unfold triple_weight. rewrite <- sum_scale. apply sum_ext. intros. apply sum_scale. }
  rewrite (sum_cells _ tokens 0), (sum_cells _ tokens (exp 0));
    cbn [sum fold_right token_flag dot map combine fst snd]; intros;
    rewrite ?Rmult_1_l, ?Rmult_0_l, ?Rmult_0_r, ?Rmult_1_r, ?Rplus_0_l, ?Rplus_0_r; trivial.
  2, 3: unfold tokens, triple_cosine; rewrite <- exp_plus; f_equal; ring.
  pose proof (exp_pos c). pose proof (triple_weight_nonnegative c C S x a).
  assert (0 <= IZR N) by (apply IZR_le; lia).
  rewrite Scaled, Length, exp_0, exp_Ropp. field. repeat split; nra.
Qed.

(** With no match, every one of the N or N^2 cells is a miss. *)
Lemma pair_weight_without_match {N M x} c C S a top : is_input N M x -> ~ has_pair M x a ->
  (forall b, ((a + b) mod M <> 0)%Z -> c * (pair_cosine C S a b - 1) <= top) ->
  pair_weight c C S x a <= IZR N * exp top.
Proof.
  intros X None Each. apply (sum_of_input_at_most _ _ X). intros b B. apply exp_monotone, Each.
  intros Match. apply None. now exists b.
Qed.

Lemma triple_weight_without_match {N M x} c C S a top : is_input N M x -> ~ has_triple M x a ->
  (forall b d, In b x -> In d x -> ((a + b + d) mod M <> 0)%Z ->
     c * (triple_cosine C S a b d - 1) <= top) ->
  triple_weight c C S x a <= IZR N * (IZR N * exp top).
Proof.
  intros X None Each. apply (sum_of_input_at_most _ _ X). intros b B. apply (sum_of_input_at_most _ _ X). intros d D.
  apply exp_monotone, Each; trivial. intros Match. apply None. now exists b, d.
Qed.

Lemma pair_weight_above_cell c C S x a b : In b x ->
  exp (c * (pair_cosine C S a b - 1)) <= pair_weight c C S x a.
Proof. apply (one_exp_below_sum (fun b => c * (pair_cosine C S a b - 1))). Qed.

Lemma triple_weight_above_cell c C S x a b d : In b x -> In d x ->
  exp (c * (triple_cosine C S a b d - 1)) <= triple_weight c C S x a.
Proof.
  intros B D. unfold triple_weight.
  eapply Rle_trans; [|apply (one_term_below_sum _ x b); [|easy]]; cbv beta.
  - now apply (one_exp_below_sum (fun d => c * (triple_cosine C S a b d - 1))).
  - intros. apply exp_sum_nonnegative.
Qed.
