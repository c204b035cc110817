(** Runs stand for inputs, and [every_multiset] meets the runs of every input. *)
From Attest Require Export Checker.Matching Soundness.ExpSum.
Open Scope R_scope.

(** All that a row without positions can tell of its input. *)
Definition represents (r : runs) (x : list Z) : Prop :=
  (forall f, sum f x = sum (fun run => IZR (snd run) * f (fst run)) r) /\
  (forall a, In a x <-> In a (map fst r)).

Lemma valid_runs_sound M r : forall N,
  valid_runs N M r = true -> exists x, is_input N M x /\ represents r x.
Proof.
  intros N [<-%Z.eqb_eq H]%both. induction r as [|[a n] r IH]; [now exists []|].
  cbn [all fst snd] in H. rewrite !both in H. destruct H as [Run (x & [L T] & S & E)%IH].
  assert (Copies : forall b, In b (repeat a (Z.to_nat n)) <-> a = b).
  { split; [now intros ->%repeat_spec|intros <-]. destruct (Z.to_nat n) eqn:?; [lia|now left]. }
  exists (repeat a (Z.to_nat n) ++ x). split; split.
  - rewrite app_length, repeat_length. simpl. fold (runs_length r). lia.
  - intros b [<-%Copies|]%in_app_or; [lia|auto].
  - intros f. rewrite sum_app, S, (sum_ext _ (fun _ => f a)) by now intros b <-%Copies.
    now rewrite sum_constant, repeat_length, Z2Nat.id by lia.
  - intros b. now rewrite in_app_iff, Copies, E.
Qed.

Lemma take_out_token a x :
  let k := count_occ Z.eq_dec x a in
  let rest := remove Z.eq_dec a x in
  length x = (k + length rest)%nat /\ forall f, sum f x = INR k * f a + sum f rest.
Proof.
  induction x as [|b x [L S]]; cbn [count_occ remove].
  - split; simpl; intros; [easy|lra].
  - destruct (Z.eq_dec b a), (Z.eq_dec a b); try congruence; subst;
      (split; [simpl; lia|intros f; rewrite ?S_INR; simpl; rewrite (S f); lra]).
Qed.

Lemma every_multiset_sound tokens : forall x test,
  every_multiset tokens (length x) test = true -> incl x tokens ->
  exists r, represents r x /\ test r = true.
Proof.
  induction tokens as [|a tokens IH]; intros x test H Within.
  { apply incl_l_nil in Within as ->. now exists []. }
  destruct (length x) eqn:Size; [apply length_zero_iff_nil in Size as ->; now exists []|].
  cbn [every_multiset] in H. rewrite <- Size in H. apply both in H as [Without With].
  destruct (in_dec Z.eq_dec a x) as [Present|Absent].
  - destruct (take_out_token a x) as [L Sum]. pose proof Present as Count.
    apply (count_occ_In Z.eq_dec) in Count. set (k := count_occ _ x a) in *.
    rewrite all_true in With. specialize (With k ltac:(apply in_seq; lia)). cbv beta in With.
    replace (length x - k)%nat with (length (remove Z.eq_dec a x)) in With by lia.
    apply IH in With as (r & [S E] & T).
    + exists ((a, Z.of_nat k) :: r). split; [split|easy].
      * intros f. now rewrite Sum, S, INR_IZR_INZ.
      * intros b. simpl. rewrite <- E. split.
        -- destruct (Z.eq_dec a b); auto using in_in_remove.
        -- now intros [<-|[]%in_remove].
    + intros b [B ?]%in_remove. destruct (Within b B); [congruence|easy].
  - apply (IH _ _ Without). intros b Hb. destruct (Within b Hb); [now subst|easy].
Qed.
