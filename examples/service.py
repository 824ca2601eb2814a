"""A web service that runs one sira graph for many users. Any number of workers may share its Postgres.

DATABASE_URL=postgresql://... START_URL=https://... USERS=token1:ada,token2:bob uvicorn service:app
"""

import os
import secrets
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager
from typing import Annotated, Any
from urllib.parse import urlsplit
from uuid import UUID, uuid4

from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.store.postgres.aio import AsyncPostgresStore
from langgraph.types import Command
from pydantic import BaseModel

from sira import Browser, Context, Decision, Result, SetupError, create_sira


class Task(BaseModel):
    goal: str
    data: dict[str, str] = {}
    secrets: dict[str, str] = {}
    login: dict[str, Any] | None = None  # a dict only: text would be read as a path on this machine


class Reply(BaseModel):
    decision: Decision
    secrets: dict[str, str] = {}  # they are not stored, so they come again


class Progress(BaseModel):
    task_id: UUID
    result: Result


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncGenerator[None]:
    database, url = os.environ["DATABASE_URL"], os.environ["START_URL"]
    async with (
        AsyncPostgresSaver.from_conn_string(database) as saver,
        AsyncPostgresStore.from_conn_string(database) as store,
    ):
        await saver.setup()
        await store.setup()
        browser = Browser(url, allowed_domains=[urlsplit(url).netloc], max_open=8, idle_timeout=300)
        app.state.agent = create_sira(environment=browser, checkpointer=saver, store=store)
        yield


def user_of(credentials: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]) -> str:
    """Stands for your own sign-in."""
    for token, _, user in (entry.partition(":") for entry in os.environ["USERS"].split(",")):
        if secrets.compare_digest(token.encode(), credentials.credentials.encode()):
            return user
    raise HTTPException(401, "Unknown token.")


app = FastAPI(lifespan=lifespan)
User = Annotated[str, Depends(user_of)]


@app.post("/tasks")
async def start(task: Task, user: User, request: Request) -> Progress:
    context = Context(namespace=user, secrets=task.secrets, storage_state=task.login)
    return await _run(request, uuid4(), {"messages": task.goal, "data": task.data}, context)


@app.post("/tasks/{task_id}/decision")
async def decide(task_id: UUID, reply: Reply, user: User, request: Request) -> Progress:
    context = Context(namespace=user, secrets=reply.secrets)
    return await _run(request, task_id, Command(resume=reply.decision), context)


async def _run(request: Request, task_id: UUID, given: object, context: Context) -> Progress:
    # With the user in its name, no one can reach another's thread.
    thread: RunnableConfig = {"configurable": {"thread_id": f"{context.namespace}/{task_id}"}}
    try:
        output = await request.app.state.agent.ainvoke(given, thread, context=context)
    except SetupError as error:
        raise HTTPException(409, str(error)) from None
    return Progress(task_id=task_id, result=output["result"])
