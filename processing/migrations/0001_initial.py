import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('collector', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='ClipComparison',
            fields=[
                ('clip', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='comparison', serialize=False, to='collector.clip')),
                ('basis', models.CharField(help_text='A digest of the views, the truth and the settings.', max_length=16)),
                ('views', models.BinaryField(help_text='Records: see processing.quality.comparing.')),
                ('backdrop', models.BinaryField(help_text='See processing.core.quality_agreement.')),
            ],
        ),
        migrations.CreateModel(
            name='ClipStats',
            fields=[
                ('clip', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='stats', serialize=False, to='collector.clip')),
                ('views', models.PositiveIntegerField(default=0, help_text='The counted views behind `reliability`.')),
                ('reliability', models.FloatField(help_text='Split-half CC with the Spearman–Brown correction.', null=True)),
                ('basis', models.CharField(help_text='A digest of those views and of the settings.', max_length=16)),
            ],
            options={
                'verbose_name_plural': 'clip stats',
            },
        ),
        migrations.CreateModel(
            name='Judged',
            fields=[
                ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='judged', serialize=False, to='collector.study')),
                ('basis', models.CharField(help_text='A digest of all that verdicts depend on.', max_length=16)),
                ('wanted', models.BigIntegerField(default=0, help_text="The sum of the clips' `wanted` afterwards.")),
                ('norms', models.JSONField(default=dict, help_text='By score: the middle and deviation of those who tried.')),
                ('rest_until', models.DateTimeField(help_text='The background job does not start again before this.')),
            ],
        ),
        migrations.CreateModel(
            name='Verdict',
            fields=[
                ('session', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='verdict', serialize=False, to='collector.session')),
                ('status', models.CharField(choices=[('usable', 'Usable'), ('pending', 'Pending'), ('excluded', 'Excluded')], max_length=8)),
                ('codes', models.JSONField(default=list, help_text='Keys of `processing.core.quality_reasons.REASONS`.')),
                ('reasons', models.JSONField(default=list, help_text='One plain sentence for each code.')),
                ('scores', models.JSONField(default=dict, help_text='By the keys of `processing.core.quality_reasons.SCORES`.')),
                ('doubt', models.FloatField(default=0, help_text='From 0, a clear case, to 1, right at a threshold.')),
                ('payable', models.BooleanField(default=True)),
            ],
        ),
        migrations.CreateModel(
            name='Decision',
            fields=[
                ('session', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='decision', serialize=False, to='collector.session')),
                ('use', models.BooleanField(null=True)),
                ('pay', models.BooleanField(null=True)),
                ('why', models.TextField(blank=True)),
                ('at', models.DateTimeField(auto_now=True)),
                ('by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Export',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('usable_only', models.BooleanField(default=False, help_text='Leave out the views of pending sessions.')),
                ('settings', models.JSONField(help_text="The study's, as they were when the clips were chosen.", null=True)),
                ('left_out', models.JSONField(default=dict, help_text='The reason for each clip that was not chosen.')),
                ('pieces', models.JSONField(default=list, help_text='The files that are written last.')),
                ('downloads', models.JSONField(default=dict, help_text='The size of each, by name.')),
                ('summary', models.JSONField(default=dict, help_text='The fields of `processing.export.summary.Summary`.')),
                ('superseded', models.BooleanField(default=False, help_text='Another was started before this one ended.')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('finished_at', models.DateTimeField(null=True)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='exports', to='collector.study')),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='ExportedClip',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('part', models.CharField(max_length=12)),
                ('pieces', models.JSONField(help_text='Its files. Empty until its job has ended.', null=True)),
                ('info', models.JSONField(default=dict, help_text='Its entry in VideoInfo.json.')),
                ('export', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='clips', to='processing.export')),
            ],
        ),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('task', models.CharField(max_length=200)),
                ('target', models.BigIntegerField()),
                ('label', models.CharField(max_length=300)),
                ('state', models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed')], default='queued', max_length=7)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('error', models.TextField(blank=True)),
                ('runner', models.CharField(blank=True, max_length=16)),
                ('due_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('sent_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='jobs', to='collector.study')),
            ],
        ),
        migrations.CreateModel(
            name='Payout',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('approval', 'Prolific approvals'), ('extra', 'Prolific bonuses for further work'), ('screening', 'Prolific bonuses for screening'), ('reward', 'Prolific bonuses for usable sessions'), ('codes', 'Codes to accept on other platforms')], max_length=9)),
                ('amount', models.DecimalField(decimal_places=2, help_text='For each payment.', max_digits=7)),
                ('currency', models.CharField(max_length=3)),
                ('at', models.DateTimeField(auto_now_add=True)),
                ('by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='payouts', to='collector.study')),
            ],
        ),
        migrations.CreateModel(
            name='Payment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('purpose', models.CharField(choices=[('work', 'Work'), ('screening', 'Screening'), ('reward', 'Reward')], max_length=9)),
                ('payee', models.CharField(help_text="A one-way hash of the study and the worker's id.", max_length=64)),
                ('session', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='payments', to='collector.session')),
                ('payout', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='payments', to='processing.payout')),
            ],
        ),
        migrations.CreateModel(
            name='Split',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('scheme', models.CharField(max_length=100)),
                ('parts', models.JSONField(default=dict)),
                ('study', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='splits', to='collector.study')),
            ],
        ),
        migrations.CreateModel(
            name='TruthTable',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
                ('file', models.CharField(help_text='Its name in storage, until it has been read.', max_length=200)),
                ('width', models.PositiveIntegerField(blank=True, null=True)),
                ('height', models.PositiveIntegerField(blank=True, null=True)),
                ('outcome', models.TextField(blank=True, help_text='Empty while it waits.')),
                ('refused', models.BooleanField(default=False)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='truth_tables', to='collector.study')),
            ],
        ),
        migrations.CreateModel(
            name='Upload',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
                ('file', models.CharField(help_text='Its name in storage, until it has been imported.', max_length=200)),
                ('role', models.CharField(choices=[('main', 'Main'), ('verification', 'Verification'), ('practice', 'Practice')], default='main', max_length=12)),
                ('details', models.JSONField(blank=True, default=dict, help_text='Its row of the metadata table.')),
                ('state', models.CharField(choices=[('waiting', 'Waiting'), ('imported', 'Imported'), ('present', 'Already imported'), ('skipped', 'Skipped'), ('failed', 'Failed')], default='waiting', max_length=8)),
                ('reason', models.TextField(blank=True, help_text='Why it was not imported, or how it was cut.')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('clip', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='collector.clip')),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='uploads', to='collector.study')),
            ],
        ),
        migrations.CreateModel(
            name='ViewScore',
            fields=[
                ('view', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='score', serialize=False, to='collector.view')),
                ('position', models.PositiveIntegerField(default=0)),
                ('basis', models.CharField(help_text='A digest of the settings behind `path`.', max_length=16)),
                ('finished', models.BooleanField(default=True, help_text='Whether its session was, when it was measured.')),
                ('path', models.BinaryField(help_text='See processing.core.quality_views.')),
                ('movement', models.FloatField(help_text='Cursor movements a second. Empty for eye data.', null=True)),
                ('outside', models.FloatField(default=0, help_text='Share of the time outside the picture.')),
                ('dropped', models.FloatField(default=0, help_text='Share of the frames that were not shown.')),
                ('pauses', models.PositiveIntegerField(default=0)),
                ('reloaded', models.BooleanField(default=False, help_text='It was started, and then watched anew.')),
                ('answer', models.PositiveSmallIntegerField(null=True)),
                ('agreement', models.FloatField(help_text='With the other viewers: 0 is chance, 1 is typical.', null=True)),
                ('truth', models.FloatField(help_text="Likewise, with the clip's truth.", null=True)),
                ('copy_of', models.BigIntegerField(help_text='The earlier session that has the same track.', null=True)),
                ('flaw', models.CharField(blank=True, help_text='Why the view is dropped: a key of `FLAWS`.', max_length=16)),
                ('clip', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='view_scores', to='collector.clip')),
                ('session', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='view_scores', to='collector.session')),
            ],
        ),
        migrations.AddConstraint(
            model_name='export',
            constraint=models.UniqueConstraint(condition=models.Q(('finished_at', None), ('superseded', False)), fields=('study',), name='one_export_at_once'),
        ),
        migrations.AddConstraint(
            model_name='exportedclip',
            constraint=models.UniqueConstraint(fields=('export', 'name'), name='one_entry_per_clip'),
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(fields=['state', 'due_at'], name='due_jobs'),
        ),
        migrations.AddConstraint(
            model_name='job',
            constraint=models.UniqueConstraint(fields=('task', 'target'), name='one_job_per_target'),
        ),
        migrations.AddConstraint(
            model_name='payment',
            constraint=models.UniqueConstraint(fields=('session', 'purpose'), name='paid_once'),
        ),
        migrations.AddConstraint(
            model_name='split',
            constraint=models.UniqueConstraint(fields=('study', 'scheme'), name='one_split_per_scheme'),
        ),
    ]
