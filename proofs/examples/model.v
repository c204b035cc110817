From Attest Require Import Spec.Task.
From Attest Require Soundness.Model.
Open Scope Q_scope.

Definition the_model : model := Model
  [Binary Times (Num 25) (Unary Ln (Num 18))]
  (Network
    [[[CosTurns (1 # 5); CosTurns (-1 # 20); Num 1];
      [CosTurns (2 # 5); CosTurns (3 # 20); Num 1];
      [CosTurns (3 # 5); CosTurns (7 # 20); Num 1];
      [CosTurns (4 # 5); CosTurns (11 # 20); Num 1];
      [CosTurns 1; CosTurns (3 # 4); Num 1]]]
    (Some [Num 0; Num 0; Num 0])
    [Layer
      (Attention
        [Head
          (Affine [[Shared 0; Num 0; Num 0]; [Num 0; Shared 0; Num 0]; [Num 0; Num 0; Shared 0]] [])
          [Affine [[Num 1; Num 0; Num 0]; [Num 0; Num (-1); Num 0]; [Num 0; Num 0; Num (-1)]] []]
          [Affine [[Num 0; Num 0; Num 1]] []]
          (Num 1) SeeAll [] None]
        false)
      (Some (Program
        [Binary Minus (Binary Times (Num 6) (Var (Coordinate 0))) (Num 1)]
        [Binary Min (Binary Max (Shared 0) (Num 0)) (Num 1)]))])
  ByValue.

Definition the_task : task := Task 3
  (SomeTuple 1 (Program
    [Binary Plus (Var (TokenAt 0)) (Var (TokenAt 1));
     Binary Times (Num 5) (Unary Floor (Binary Divide (Shared 0) (Num 5)))]
    [Binary Equal (Binary Minus (Shared 0) (Shared 1)) (Num 0)]))
  []%Z
  (Promise []%Z false None).

Theorem correct : correct_at (computes_task the_model the_task) 1 9.
Proof.
  apply (Soundness.Model.model_correct 64).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem wrong : wrong_at (computes_task the_model the_task) 0.
Proof.
  apply (Soundness.Model.model_wrong 64 [1; 1; 3]%Z).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem least : least_fraction_bits (computes_task the_model the_task) 1 9.
Proof.
  apply (Soundness.Model.model_least 64 [[1; 1; 3]]%Z).
  vm_cast_no_check (eq_refl true).
Qed.
