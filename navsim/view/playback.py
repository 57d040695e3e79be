"""Replaying a run's recorded trips."""

from navsim.errors import InputError
from navsim.view.records import Run, TripKey
from navsim.view.scene import Scene
from navsim.view.style import INK
from navsim.view.window import open_window, pygame

_FRAME_RATE, _LINGER = 30, 30


def play_run(run: Run) -> None:
    """Space pauses, left and right change the episode, up and down the condition, and Escape closes."""
    episodes = sorted({(key.seed, key.episode) for key in run.trips})
    if not episodes:
        raise InputError("The run has no recorded trips. Repeat it with --record 10.")
    window, clock, conditions = open_window(run.world.name, (1000, 760)), pygame.time.Clock(), run.conditions
    episode = condition = step = 0
    paused, scene = False, None
    while True:
        for event in pygame.event.get():
            key = event.key if event.type == pygame.KEYDOWN else None
            if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
                pygame.display.quit()
                return
            paused ^= key == pygame.K_SPACE
            if key in (pygame.K_LEFT, pygame.K_RIGHT):
                episode, step = (episode + (1 if key == pygame.K_RIGHT else -1)) % len(episodes), 0
            if key in (pygame.K_UP, pygame.K_DOWN):
                condition, step = (condition + (1 if key == pygame.K_DOWN else -1)) % len(conditions), 0
            if key in (pygame.K_UP, pygame.K_DOWN) or event.type == pygame.WINDOWSIZECHANGED:
                scene = None
        scene = scene or Scene(run.world, conditions[condition], window.get_size())
        trips = {agent: run.trips[TripKey(agent, conditions[condition], *episodes[episode])] for agent in run.agents}
        scene.draw(window, trips, step)
        caption = f"{conditions[condition]}, trip {episode + 1} of {len(episodes)}    (space, arrow keys)"
        window.blit(scene.font.render(caption, True, INK), (10, 10))
        pygame.display.flip()
        clock.tick(_FRAME_RATE)
        step += not paused
        if step > max(len(trip.position) for trip in trips.values()) + _LINGER:
            episode, step = (episode + 1) % len(episodes), 0
