(** Unless it is undecided, a computed expression has the real one's value or its fault. *)
From Flocq Require Import Core.
From Attest Require Export Checker.Expression Soundness.Number.
Open Scope R_scope.

Inductive tracks : outcome number -> outcome R -> Prop :=
| tracks_undecided real : tracks (Fault Undecided) real
| tracks_fault why : tracks (Fault why) (Fault why)
| tracks_value a x : denotes a x -> tracks (Value a) (Value x).

Lemma tracks_and_then first real_first next real_next :
  tracks first real_first -> (forall a x, denotes a x -> tracks (next a) (real_next x)) ->
  tracks (and_then first next) (and_then real_first real_next).
Proof. intros [] Next; simpl; auto; constructor. Qed.

Lemma tracks_compare w a b x y next real : denotes a x -> denotes b y ->
  tracks (next (Rcompare x y)) real -> tracks (once_known (compare w a b) next) real.
Proof.
  intros X Y. destruct compare eqn:E; [|constructor]. now rewrite (compare_sound _ _ _ _ _ X Y _ E).
Qed.

Lemma compute_function_sound w f a x :
  denotes a x -> tracks (compute_function w f a) (apply_function f x).
Proof.
  intros X. destruct f; unfold compute_function, apply_function.
  1, 2: apply (tracks_compare _ _ _ _ _ _ _ X (denotes_whole 0)); destruct Rcompare; constructor;
    auto using logarithm_sound, square_root_sound.
  - destruct round_to_even eqn:E; constructor.
    rewrite (round_to_even_sound _ _ _ X _ E). apply denotes_whole.
  - destruct round_down eqn:E; constructor.
    rewrite (round_down_sound _ _ _ X _ E). apply denotes_whole.
Qed.

Lemma compute_operator_sound w op a b x y :
  denotes a x -> denotes b y -> tracks (compute_operator w op a b) (apply_operator op x y).
Proof.
  intros X Y. destruct op; unfold compute_operator, apply_operator.
  1-3: constructor; auto using add_sound, subtract_sound, multiply_sound.
  1: apply (tracks_compare _ _ _ _ _ _ _ Y (denotes_whole 0)).
  2-5: apply (tracks_compare _ _ _ _ _ _ _ X Y).
  all: destruct Rcompare; constructor; auto using divide_sound, denotes_whole.
Qed.

Lemma remembered_sound w f a : remembered w f a = compute_function w f a.
Proof. unfold remembered. destruct a; now rewrite ?memoize_sound. Qed.

Lemma number_of_sound w read earlier real_earlier e : Forall2 tracks earlier real_earlier ->
  tracks (number_of w (new_tables w) read earlier e) (value_of read real_earlier e).
Proof.
  intros Earlier. induction e as [| | |k|f| | |];
    cbn [number_of value_of new_tables cosines logs roots]; rewrite ?memoize_sound.
  1-3: constructor; auto using denotes_exact, cosine_sound.
  - revert k. induction Earlier; intros [|k]; simpl; auto; constructor.
  - apply tracks_and_then; [easy|]. intros a x X.
    destruct f; rewrite ?remembered_sound; now apply compute_function_sound.
  - auto using tracks_and_then, compute_operator_sound.
  - apply tracks_and_then; [easy|]. intros a x X.
    apply (tracks_compare _ _ _ _ _ _ _ X (denotes_whole 0)). now destruct Rcompare.
  - constructor.
Qed.

Lemma compute_sound w common read e :
  tracks (compute w (new_tables w) common read e) (evaluate common read e).
Proof.
  apply number_of_sound. generalize (Forall2_nil tracks).
  generalize (@nil (outcome number)) at 1 3. generalize (@nil (outcome R)) at 1 3.
  induction common; simpl; auto using Forall2_app, number_of_sound.
Qed.
