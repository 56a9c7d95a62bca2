"""The signs, in JavaScript, of code that a browser could not run."""

SERVER_PACKAGES = (
    r"express|fastify|koa|hono|elysia|restify|h3|polka|@nestjs|@hapi|@adonisjs"
    r"|(?:node:)?(?:https?|http2|net)"
)
"""A pattern for the packages that a program listens with."""

SERVER_MODULE = (
    rf"(?:{SERVER_PACKAGES}|node:.*|bun:.*|fs|fs-extra|tls|dns|dgram|os|child_process|cluster"
    r"|worker_threads|server-only|puppeteer|playwright|jsdom|dotenv|nodemailer|bull|bullmq"
    r"|pg|mysql2?|mongodb|mongoose|(?:io)?redis|(?:better-)?sqlite3|knex|@prisma/client"
    r"|(?:@[\w.-]+|[\w@][\w./-]*)/server|next/headers|@react-email|\$env/\w+/private)(?:/.*)?"
)
"""A pattern for the name in an import."""

PUBLIC_VARIABLE = (
    r"(?:VITE|REACT_APP|VUE_APP|GATSBY|(?:\w+_)?PUBLIC)_\w*|NODE_ENV|MODE|DEV|PROD|SSR|BASE_URL"
)
"""A pattern for the variables that a build puts into a page. Any other is a server's."""
