from processing.models.jobs import Job as Job
from processing.models.quality import ClipStats as ClipStats
from processing.models.quality import Decision as Decision
from processing.models.quality import Verdict as Verdict
from processing.models.quality import ViewScore as ViewScore
