(** Changes to a head's cells that leave its output alone, with its fault and peak. A softmax takes
    them in any order, and a head that picks one does without a repeat of one that it prefers. *)
From Coq Require Import Permutation.
From Flocq Require Import Core.
From Attest Require Export Soundness.Basics Spec.Problem.
Open Scope R_scope.

Ltac by_maxima := unfold Rmax in *; repeat destruct Rle_dec; lra.

Definition top_peak (l : list number) : R := fold_right Rmax 0 (map peak l).

Lemma top_peak_bounds l : 0 <= top_peak l /\ forall x, In x l -> peak x <= top_peak l.
Proof.
  induction l as [|y l [Positive Above]]; [split; [apply Rle_refl|easy]|].
  change (top_peak (y :: l)) with (Rmax (peak y) (top_peak l)).
  split; [|intros x [<-|H%Above]]; by_maxima.
Qed.

Lemma top_peak_least l t : 0 <= t -> (forall x, In x l -> peak x <= t) -> top_peak l <= t.
Proof. induction l; intros Positive Above; [easy|]. apply Rmax_lub; auto with datatypes. Qed.

Lemma from_same_members l m x bad : (forall y, In y l <-> In y m) -> from l x bad = from m x bad.
Proof.
  intros Same. unfold from. f_equal.
  - f_equal. apply Bool.eq_true_iff_eq. rewrite !existsb_exists. now setoid_rewrite Same.
  - apply Rle_antisym; apply top_peak_least; try apply top_peak_bounds.
    all: intros y Member. all: now apply top_peak_bounds, Same.
Qed.

Lemma softmax_in_any_order f width l m : Permutation l m ->
  weigh (real Stored f) Softmax width l = weigh (real Stored f) Softmax width m.
Proof.
  intros Shuffled. apply map_ext. intros d. unfold real_mean, softmax_mean. f_equal.
  rewrite !(sum_in_any_order _ _ _ Shuffled). apply from_same_members. intros y. now rewrite Shuffled.
Qed.

Section Picking.
  Context (a : arithmetic) (f : format).
  Let C := real a f.
  Local Notation cell := (number * list number)%type.

  Definition better (u v : cell) : cell :=
    (binary C Max (fst u) (fst v),
     map (fun pair => select C (binary C Less (fst u) (fst v)) (snd pair) (fst pair))
       (combine (snd u) (snd v))).

  Definition carries (x y : number) : Prop := (faulty y = true -> faulty x = true) /\ peak y <= peak x.

  Inductive has_peaks : list number -> list number -> Prop :=
  | no_peaks m : has_peaks [] m
  | more_peaks x y l m : peak y <= peak x -> has_peaks l m -> has_peaks (x :: l) (y :: m).

  (** The best so far has met the cell [c]. *)
  Definition has_met (best c : cell) : Prop :=
    value (fst c) <= value (fst best) /\ carries (fst best) (fst c) /\ has_peaks (snd best) (snd c).

  (** The best so far came from a comparison, so its values carry its score's fault and peak. *)
  Definition was_compared (best : cell) : Prop :=
    0 <= peak (fst best) /\ Forall (fun x => carries x (fst best)) (snd best).

  Lemma better_was_compared u v : was_compared (better u v).
  Proof.
    split; [cbn; by_maxima|]. apply Forall_forall. intros x (pair & <- & _)%in_map_iff.
    split; cbn; [now intros ->|apply Rmax_l].
  Qed.

  Lemma better_has_met u v : has_met (better u v) u /\ has_met (better u v) v.
  Proof.
    destruct u as [s l], v as [t m]. unfold has_met, carries. cbn.
    repeat split; try by_maxima; try (intros ->; now destruct (faulty s) || easy).
    all: generalize (Rmax (peak s) (Rmax (peak t) 0)); intros top; revert m.
    all: induction l; intros [|y m]; constructor; [cbn; by_maxima|apply IHl].
  Qed.

  Lemma has_met_trans u v w : has_met u v -> has_met v w -> has_met u w.
  Proof.
    intros (? & [] & First) (? & [] & Second). repeat split; [lra|auto|lra|].
    revert Second. generalize (snd w). induction First; inversion 1; constructor; auto. lra.
  Qed.

  Lemma better_again best c : was_compared best -> has_met best c -> better best c = best.
  Proof.
    destruct best as [[s bad top] l], c as [[t bad' top'] m]. unfold was_compared, has_met, carries, better.
    cbn [fst snd value faulty peak]. intros [Positive Carried] (Lower & [Fault Peak] & Peaks).
    assert (Bad : bad || (bad' || false) || false = bad) by (destruct bad, bad'; simpl; auto; symmetry; auto).
    assert (Top : Rmax top (Rmax top' 0) = top) by by_maxima.
    cbn. unfold from, is_nonzero. cbn. rewrite Bad, Top, Rmax_left, Rlt_bool_false, Req_bool_true by easy.
    f_equal. clear Bad Top. induction Peaks as [|[x wrong p] y l m Below _ IH]; [reflexivity|].
    inversion Carried as [|? ? [Wrong Above] Rest]. cbn in *. f_equal; [|auto].
    f_equal; [|by_maxima]. destruct bad; [now rewrite Wrong|reflexivity].
  Qed.

  Lemma best_has_met l : forall best, was_compared best ->
    was_compared (fold_left better l best) /\
    forall c, has_met best c \/ In c l -> has_met (fold_left better l best) c.
  Proof.
    induction l as [|u l IH]; intros best Compared; [simpl; tauto|]. cbn [fold_left].
    destruct (IH _ (better_was_compared best u)) as [Still Met], (better_has_met best u).
    split; [exact Still|]. intros c [Before|[<-|Later]]; eauto using has_met_trans.
  Qed.

  Lemma first_best_repeat u c v : (2 <= length u)%nat -> In c u ->
    first_best C (u ++ c :: v) = first_best C (u ++ v).
  Proof.
    destruct u as [|first [|second u]]; simpl length; try lia. intros _ Member.
    change (fold_left better (u ++ c :: v) (better first second) =
            fold_left better (u ++ v) (better first second)).
    rewrite !fold_left_app. cbn [fold_left]. f_equal.
    destruct (best_has_met u _ (better_was_compared first second)) as [Compared Met].
    apply better_again, Met; [exact Compared|]. destruct (better_has_met first second).
    destruct Member as [<-|[<-|]]; auto.
  Qed.

  Lemma after_same_members (l m : list cell) x :
    (forall c, In c l <-> In c m) -> after C (map fst l) x = after C (map fst m) x.
  Proof.
    intros Same. apply from_same_members. intros y. simpl. rewrite !in_map_iff. now setoid_rewrite Same.
  Qed.

  Lemma leftmost_repeat width u c v : (2 <= length u)%nat -> In c u ->
    weigh C Leftmost width (u ++ c :: v) = weigh C Leftmost width (u ++ v).
  Proof.
    intros Two Member. unfold weigh. rewrite first_best_repeat by assumption.
    apply map_ext. intros d. apply after_same_members. intros other. rewrite !in_app_iff. simpl.
    intuition (subst; auto).
  Qed.

  Lemma rightmost_is_leftmost width l : weigh C Rightmost width l = weigh C Leftmost width (rev l).
  Proof. apply map_ext. intros d. apply after_same_members, in_rev. Qed.
End Picking.
