"""Run by MLflow's own Python, with the database's address as its argument."""

import importlib
import random
import sys
import time

ADJECTIVES = ("brisk", "calm", "dusty", "eager", "fuzzy", "grand", "hasty", "icy", "jolly", "keen", "lucky", "misty")
ANIMALS = ("auk", "bat", "cod", "doe", "eel", "fox", "gnu", "hen", "ibis", "jay")
HOUR = 3_600_000


def main(address: str) -> None:
    mlflow = importlib.import_module("mlflow")  # which is not in sira's environment
    client, dice, now = mlflow.MlflowClient(address), random.Random(11), int(time.time() * 1000)
    for title, count in (("churn-model", 120), ("demand-forecast", 30)):
        kind = {"mlflow.experimentKind": "custom_model_development"}
        experiment = client.create_experiment(title, artifact_location=f"mlflow-artifacts:/{title}", tags=kind)
        names = [f"{adjective}-{animal}" for adjective in ADJECTIVES for animal in ANIMALS]
        dice.shuffle(names)
        for index in range(count):
            started, name = now - (count - index) * HOUR, f"{names[index]}-{dice.randint(100, 999)}"
            user = {"mlflow.user": dice.choice(["priya", "kenji"])}
            run = client.create_run(experiment, start_time=started, run_name=name, tags=user).info.run_id
            metrics = {
                # The best run is an old one, beyond the 100 that the grid loads at first.
                "val_auc": 0.9471 if index == 17 else round(dice.uniform(0.7, 0.93), 4),
                "val_loss": round(dice.uniform(0.2, 0.6), 4),
                "train_seconds": dice.randint(30, 900),
            }
            parameters = {
                "model": dice.choice(["xgboost", "lightgbm", "logreg"]),
                "learning_rate": dice.choice([0.3, 0.1, 0.03, 0.01]),
                "max_depth": dice.randint(3, 10),
            }
            client.log_batch(
                run,
                [mlflow.entities.Metric(key, value, now, 0) for key, value in metrics.items()],
                [mlflow.entities.Param(key, str(value)) for key, value in parameters.items()],
            )
            client.set_terminated(run, end_time=started + HOUR // 12)


if __name__ == "__main__":
    main(sys.argv[1])
