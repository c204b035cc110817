(** Match3: a row depends only on its own token and on how often each token occurs. *)
From Attest Require Export Soundness.Matching.
Open Scope R_scope.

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

Lemma match3_as_share N M c C S s x a : agrees x c C S s -> is_input N M x -> In a x ->
  match3_attention c C S x a =
  share (sum (fun b => sum (fun d => exp (Q2R (triple_score s a b d))) x) x)
        (exp_sum fst snd [(1, c_of s); (2 * N # 1, 0)]%Q).
Proof.
  intros [-> Angles] [<- X] A. unfold match3_attention, softmax_mean, share, exp_sum.
  set (tokens := fun b d => exp (Q2R (triple_score s a b d))).
  rewrite (sum_cells _ tokens 0), (sum_cells _ tokens (exp 0));
    cbn [sum fold_right token_flag dot map combine fst snd]; intros;
    rewrite ?Rmult_1_l, ?Rmult_0_l, ?Rmult_0_r, ?Rmult_1_r, ?Rplus_0_l, ?Rplus_0_r; trivial.
  1: rewrite !Q2R_whole, mult_IZR; unfold tokens; f_equal; lra.
  all: destruct (Angles a A) as [-> ->], (Angles b ltac:(easy)) as [-> ->],
      (Angles d ltac:(easy)) as [-> ->];
    unfold tokens, triple_score; f_equal; autorewrite with to_real; ring.
Qed.

Lemma match3_row_sound N M :
  sound_row match3_attention (has_triple M) N M (fun w => match3_row w N M).
Proof.
  intros w F c C S s x a r verdict W Agrees X A [Sum Members] H.
  rewrite (output_is_sound _ _ _ _ _ _ W H), (match3_as_share N M _ _ _ s), Sum by easy.
  unfold exp_sum at 1. rewrite sum_flat_map. erewrite sum_ext; [apply answers_decided|].
  - rewrite existsb_exists. split.
    + intros (b & B%Members & (d & D%Members & E%Z.eqb_eq)%existsb_exists). now exists b, d.
    + intros (b & d & B%Members & D%Members & E%Z.eqb_eq). exists b.
      rewrite existsb_exists. eauto.
  - intros b _. cbv beta. rewrite Sum, sum_map, <- sum_scale. apply sum_ext. intros d _.
    cbn [fst snd]. rewrite Q2R_whole, mult_IZR. ring.
Qed.

Lemma match3_holds_sound N M : sound_holds match3_attention (has_triple M) N M match3_holds.
Proof.
  intros w F c C S s x a W Agrees X A H. unfold match3_holds in H.
  replace (Z.to_nat N) with (length x) in H by (destruct X; lia).
  apply every_multiset_sound in H as (r & Rep & H); [|intros b B; now apply in_range, X].
  rewrite all_true in H. specialize (H a ltac:(now apply Rep)). apply surely_sound in H.
  now apply (match3_row_sound N M w F c C S s x a r true).
Qed.

Lemma measure_match3_sound bits N M c : measures (match3 N M c) (measure_match3 bits N M c).
Proof.
  apply measure_matching_sound; [apply match3_holds_sound|].
  intros. apply softmax_mean_bounds. intros [[] []]; simpl; lra.
Qed.

Theorem match3_correct bits {N M c F p} :
  check_correct (measure_match3 bits N M c) F p = true -> correct_at (match3 N M c) F p.
Proof. apply check_correct_sound, measure_match3_sound. Qed.

Theorem match3_wrong bits witness {N M c F} :
  refute_match3 bits N M c F witness = true -> wrong_at (match3 N M c) F.
Proof. apply refute_matching_sound, match3_row_sound. Qed.

Theorem match3_least bits witnesses {N M c F p} :
  check_least (measure_match3 bits N M c) (refute_match3 bits N M c) F p witnesses = true ->
  least_fraction_bits (match3 N M c) F p.
Proof. apply check_least_sound; [apply measure_match3_sound|intros G x; apply match3_wrong]. Qed.
